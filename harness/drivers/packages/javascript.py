"""What a JavaScript file takes from other modules. It is parsed, as bundles are full of text that looks like code."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from harness.evidence.package import Import

LANGUAGE = Language(tree_sitter_javascript.language())
LOADS = Query(
    LANGUAGE,
    """(import_statement source: (string)) @static
    (export_statement source: (string)) @static
    (call_expression function: (import) arguments: (arguments . [(string) (template_string)])) @call
    (call_expression function: (identifier) @callee arguments: (arguments . [(string) (template_string)] .)
        (#any-of? @callee "require" "__require")) @call
    (pair key: (property_identifier) @key value: (_) @factory (#eq? @key "factory"))
    (method_definition name: (property_identifier) @key (#eq? @key "factory")) @factory""",
)
NAMES = Query(LANGUAGE, "[(identifier) (shorthand_property_identifier_pattern)] @name")
RENDERS = '(#any-of? @real "createElement" "jsx" "jsxs")'
MEMBER = "(member_expression property: (property_identifier) @real)"
HANDS_ON = f"(call_expression function: {MEMBER} arguments: (arguments . (_) @handed))"
WRAPS = f"parameters: (formal_parameters . (_) @first) body: [{HANDS_ON} (_ . (return_statement {HANDS_ON}))]"
# Other names for what renders a component, as in `const h = React.createElement`.
RENDERERS = Query(
    LANGUAGE,
    f"""(variable_declarator name: (identifier) @alias value: {MEMBER} {RENDERS})
    (pair_pattern key: (property_identifier) @real value: (identifier) @alias {RENDERS})
    (variable_declarator name: (identifier) @alias value: (_ {WRAPS}) {RENDERS} (#eq? @first @handed))
    (function_declaration name: (identifier) @alias {WRAPS} {RENDERS} (#eq? @first @handed))""",
)
FUNCTIONS = {"arrow_function", "function_declaration", "function_expression", "method_definition", "program"}
FUNCTIONS |= {"generator_function", "generator_function_declaration"}
BLOCKS = FUNCTIONS | {"statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body"}
PATTERNS = {"object_pattern", "array_pattern", "rest_pattern", "formal_parameters"}
# The field in which a node of each type holds the name or pattern that it binds, or passes on.
BINDS = {
    **dict.fromkeys(("variable_declarator", "function_declaration", "class_declaration"), "name"),
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
    "for_in_statement": "left",
}
PASSES_ON = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
# Where a value stands in one of these, the code asks whether it exists or chooses between hosts.
TESTS = {"binary_expression", "unary_expression", "ternary_expression", "if_statement"}
# Each step up costs a walk down from the root.
FARTHEST_ANCESTOR = 60


def imports_in(file: str, source: str) -> list[Import]:
    root = Parser(LANGUAGE).parse(source.encode()).root_node
    found = {
        kind: sorted(nodes, key=lambda node: node.start_byte)
        for kind, nodes in QueryCursor(LOADS).captures(root).items()
    }
    static = [Import(file, _string(node, "source"), _imported_names(node)) for node in found.get("static", [])]
    variables = _Variables(root)
    renamed = [call for factory in found.get("factory", []) for call in _renamed_requires(factory, variables)]
    calls = [_call(file, node, variables) for node in found.get("call", []) + renamed]
    return static + [each for each in calls if "${" not in each.specifier]


def _renamed_requires(factory: Node, variables: "_Variables") -> list[Node]:
    """A page bundle is given `require` as the parameter of its factory, which a minifier renames."""
    listed = factory.child_by_field_name("parameters")
    parameter = next(iter(listed.named_children), None) if listed else factory.child_by_field_name("parameter")
    if not parameter or _text(parameter) == "require":
        return []
    calls = [call for use in variables.uses(parameter) if (call := _parent(use)).type == "call_expression"]
    return [call for call in calls if _text(_field(call, "arguments")).startswith(('("@', "('@", "(`@"))]


def _call(file: str, call: Node, variables: "_Variables") -> Import:
    specifier = _text(_field(call, "arguments").named_children[0])[1:-1]
    is_require = _field(call, "function").type != "import"
    around = list(_ancestors(call))
    caught = any(node.type == "try_statement" for node in around) or any(map(_is_catch, around[:5]))
    chosen = is_require and any(node.type in TESTS for node in around)
    names = tuple(sorted(variables.members_needed(call))) if is_require and specifier.startswith("@") else ()
    return Import(file, specifier, names, "require" if is_require else "lazy", optional=caught or chosen)


def _imported_names(statement: Node) -> tuple[str, ...]:
    names, queue = [], list(statement.named_children)
    for node in queue:
        if node.type in ("import_specifier", "export_specifier"):
            names.append(_text(_field(node, "name")).strip("'\""))
        elif node.type == "identifier":
            names.append("default")
        elif node.type in ("import_clause", "named_imports", "export_clause"):
            queue += node.named_children
    return tuple(names)


class _Variables:
    """Where each variable is used. Minified code gives one name to many, so scopes count."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._by_name: dict[str, list[Node]] = defaultdict(list)

    def members_needed(self, module: Node) -> set[str]:
        """The members of a required module that the code calls or renders, and nowhere tests for."""
        uses: dict[str, list[Node]] = defaultdict(list)
        for value in self._holders(module):
            parent = _parent(value)
            if parent.type == "member_expression":
                uses[_text(_field(parent, "property"))] += self._holders(parent)
            elif parent.type == "variable_declarator" and _field(parent, "name").type == "object_pattern":
                for part in _field(parent, "name").named_children:
                    key, variable = part.child_by_field_name("key") or part, part.child_by_field_name("value") or part
                    uses[_text(key)] += self.uses(variable)
            elif parent.type in TESTS:
                return set()
        # Where one member decides between hosts, another in the same function may be for the older one.
        choosing = {_function_of(node) for nodes in uses.values() if any(map(_decides, nodes)) for node in nodes}
        untested = ((name, node) for name, nodes in uses.items() if not any(map(_is_tested, nodes)) for node in nodes)
        return {name for name, node in untested if self._is_needed(node) and _function_of(node) not in choosing}

    def _is_needed(self, value: Node) -> bool:
        parent = _parent(value)
        if parent.type != "arguments":
            return parent.type in ("call_expression", "new_expression", "member_expression", "class_heritage")
        callee = _parent(parent).children[0]
        renders = any(word in _text(callee) for word in ("jsx", "createElement")) or callee.id in self._renderers
        return renders and parent.named_children[0] == value

    @cached_property
    def _renderers(self) -> set[int]:
        aliases = QueryCursor(RENDERERS).captures(self._root).get("alias", [])
        return {use.id for alias in aliases for use in self.uses(alias)}

    def _holders(self, value: Node) -> list[Node]:
        """The expression itself, and each use of the variable that it is put into."""
        value = _unwrapped(value)
        parent = _parent(value)
        if parent.type == "arguments" and _text(_field(_parent(parent), "function")).startswith("__toESM"):
            return self._holders(_parent(parent))
        if parent.type == "variable_declarator" and _field(parent, "name").type == "identifier":
            return self.uses(_field(parent, "name"))
        return [value]

    def uses(self, binding: Node) -> list[Node]:
        if not self._by_name:
            for node in QueryCursor(NAMES).captures(self._root).get("name", []):
                self._by_name[_text(node)].append(node)
        namesakes = self._by_name.get(_text(binding), [])
        scopes = {scope.id for node in namesakes if (scope := _scope_declared_in(node))}
        if not (own := _scope_declared_in(binding)):
            return []
        nearest = ((node, next((each for each in _ancestors(node) if each.id in scopes), None)) for node in namesakes)
        return [_unwrapped(node) for node, scope in nearest if scope == own and node != binding]


def _scope_declared_in(name: Node) -> Node | None:
    """None if this is a use of the name, and no declaration."""
    node, parent = name, _parent(name)
    while parent.type in PATTERNS or parent.child_by_field_name(PASSES_ON.get(parent.type, "-")) == node:
        node, parent = parent, _parent(parent)
    if node.type != "formal_parameters" and parent.child_by_field_name(BINDS.get(parent.type, "-")) != node:
        return None
    is_var = parent.type == "variable_declarator" and _parent(parent).type == "variable_declaration"
    is_own_name = parent.type == "function_declaration" and node.type == "identifier"
    around = _ancestors(parent if is_own_name else node)
    return next((each for each in around if each.type in (FUNCTIONS if is_var else BLOCKS)), None)


def _function_of(node: Node) -> int | None:
    return next((each.id for each in _ancestors(node) if each.type in FUNCTIONS), None)


def _decides(value: Node) -> bool:
    parent = _parent(value)
    return parent.type in TESTS and _field(parent, "operator").type not in ("??", "||")


def _is_tested(value: Node) -> bool:
    parent = _parent(value)
    is_optional = any(child.type in ("optional_chain", "?.") for child in parent.children)
    return parent.type in TESTS or is_optional or any(node.type == "try_statement" for node in _ancestors(value))


def _is_catch(node: Node) -> bool:
    return node.type == "member_expression" and _text(_field(node, "property")) == "catch"


def _unwrapped(value: Node) -> Node:
    """Bundlers write a call as (0, module.name)()."""
    for around in _ancestors(value):
        if around.type not in ("parenthesized_expression", "sequence_expression"):
            break
        value = around
    return value


def _ancestors(node: Node) -> Iterator[Node]:
    for _ in range(FARTHEST_ANCESTOR):
        if not (parent := node.parent):
            return
        yield (node := parent)


def _parent(node: Node) -> Node:
    return node.parent or node


def _field(node: Node, name: str) -> Node:
    return node.child_by_field_name(name) or node


def _string(node: Node, field: str) -> str:
    return _text(_field(node, field))[1:-1]


def _text(node: Node) -> str:
    return (node.text or b"").decode()
