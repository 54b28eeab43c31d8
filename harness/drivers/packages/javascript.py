"""What a JavaScript file takes from other modules. It is parsed, as bundles are full of text that looks like code."""

from collections import defaultdict
from functools import cached_property

from tree_sitter import Node, Query, QueryCursor

from harness.drivers.packages.syntax import FUNCTIONS, LANGUAGE, Script, ancestors, field, parent, text, unwrapped
from harness.evidence.package import Import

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
# Where a value stands in one of these, the code asks whether it exists or chooses between hosts.
TESTS = {"binary_expression", "unary_expression", "ternary_expression", "if_statement"}


def imports_in(file: str, source: str) -> list[Import]:
    variables = _Variables(file, source)
    found = {
        kind: sorted(nodes, key=lambda node: node.start_byte)
        for kind, nodes in QueryCursor(LOADS).captures(variables.root).items()
    }
    static = [Import(file, _string(node, "source"), _imported_names(node)) for node in found.get("static", [])]
    renamed = [call for factory in found.get("factory", []) for call in _renamed_requires(factory, variables)]
    calls = [_call(file, node, variables) for node in found.get("call", []) + renamed]
    return static + [each for each in calls if "${" not in each.specifier]


def _renamed_requires(factory: Node, variables: "_Variables") -> list[Node]:
    """A page bundle is given `require` as the parameter of its factory, which a minifier renames."""
    listed = factory.child_by_field_name("parameters")
    parameter = next(iter(listed.named_children), None) if listed else factory.child_by_field_name("parameter")
    if not parameter or text(parameter) == "require":
        return []
    calls = [call for use in variables.uses(parameter) if (call := parent(use)).type == "call_expression"]
    return [call for call in calls if text(field(call, "arguments")).startswith(('("@', "('@", "(`@"))]


def _call(file: str, call: Node, variables: "_Variables") -> Import:
    specifier = text(field(call, "arguments").named_children[0])[1:-1]
    is_require = field(call, "function").type != "import"
    around = list(ancestors(call))
    caught = any(node.type == "try_statement" for node in around) or any(map(_is_catch, around[:5]))
    chosen = is_require and any(node.type in TESTS for node in around)
    names = tuple(sorted(variables.members_needed(call))) if is_require and specifier.startswith("@") else ()
    return Import(file, specifier, names, "require" if is_require else "lazy", optional=caught or chosen)


def _imported_names(statement: Node) -> tuple[str, ...]:
    names, queue = [], list(statement.named_children)
    for node in queue:
        if node.type in ("import_specifier", "export_specifier"):
            names.append(text(field(node, "name")).strip("'\""))
        elif node.type == "identifier":
            names.append("default")
        elif node.type in ("import_clause", "named_imports", "export_clause"):
            queue += node.named_children
    return tuple(names)


class _Variables(Script):
    """What the code does with the modules that it has put into variables."""

    def members_needed(self, module: Node) -> set[str]:
        """The members of a required module that the code calls or renders, and nowhere tests for."""
        uses: dict[str, list[Node]] = defaultdict(list)
        for value in self._holders(module):
            above = parent(value)
            if above.type == "member_expression":
                uses[text(field(above, "property"))] += self._holders(above)
            elif above.type == "variable_declarator" and field(above, "name").type == "object_pattern":
                for part in field(above, "name").named_children:
                    key, variable = part.child_by_field_name("key") or part, part.child_by_field_name("value") or part
                    uses[text(key)] += self.uses(variable)
            elif above.type in TESTS:
                return set()
        # Where one member decides between hosts, another in the same function may be for the older one.
        choosing = {_function_of(node) for nodes in uses.values() if any(map(_decides, nodes)) for node in nodes}
        untested = ((name, node) for name, nodes in uses.items() if not any(map(_is_tested, nodes)) for node in nodes)
        return {name for name, node in untested if self._is_needed(node) and _function_of(node) not in choosing}

    def _is_needed(self, value: Node) -> bool:
        above = parent(value)
        if above.type != "arguments":
            return above.type in ("call_expression", "new_expression", "member_expression", "class_heritage")
        callee = parent(above).children[0]
        renders = any(word in text(callee) for word in ("jsx", "createElement")) or callee.id in self._renderers
        return renders and above.named_children[0] == value

    @cached_property
    def _renderers(self) -> set[int]:
        aliases = QueryCursor(RENDERERS).captures(self.root).get("alias", [])
        return {use.id for alias in aliases for use in self.uses(alias)}

    def _holders(self, value: Node) -> list[Node]:
        """The expression itself, and each use of the variable that it is put into."""
        value = unwrapped(value)
        above = parent(value)
        if above.type == "arguments" and text(field(parent(above), "function")).startswith("__toESM"):
            return self._holders(parent(above))
        if above.type == "variable_declarator" and field(above, "name").type == "identifier":
            return self.uses(field(above, "name"))
        return [value]


def _function_of(node: Node) -> int | None:
    return next((each.id for each in ancestors(node) if each.type in FUNCTIONS), None)


def _decides(value: Node) -> bool:
    above = parent(value)
    return above.type in TESTS and field(above, "operator").type not in ("??", "||")


def _is_tested(value: Node) -> bool:
    above = parent(value)
    is_optional = any(child.type in ("optional_chain", "?.") for child in above.children)
    return above.type in TESTS or is_optional or any(node.type == "try_statement" for node in ancestors(value))


def _is_catch(node: Node) -> bool:
    return node.type == "member_expression" and text(field(node, "property")) == "catch"


def _string(node: Node, name: str) -> str:
    return text(field(node, name))[1:-1]
