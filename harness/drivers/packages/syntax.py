"""Find one's way in the syntax tree of a JavaScript file."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

LANGUAGE = Language(tree_sitter_javascript.language())
FUNCTIONS = {"arrow_function", "function_declaration", "function_expression", "method_definition", "program"}
FUNCTIONS |= {"generator_function", "generator_function_declaration"}
BLOCKS = FUNCTIONS | {"statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body"}
PATTERNS = {"object_pattern", "array_pattern", "rest_pattern", "formal_parameters"}
VARIABLES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
# The field in which a node of each type holds the name or pattern that it binds, or passes on.
BINDS = {
    **dict.fromkeys(("variable_declarator", "function_declaration", "class_declaration"), "name"),
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
    "for_in_statement": "left",
}
PASSES_ON = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
# Each step up costs a walk down from the root.
FARTHEST_ANCESTOR = 60


class Script:
    """A parsed file. Minified code gives one name to many variables, so scopes count."""

    def __init__(self, file: str, source: str) -> None:
        self.file = file
        self.source = source.encode(errors="replace")
        self.root = Parser(LANGUAGE).parse(self.source).root_node
        self._declared: dict[int, int | None] = {}
        self._variables: dict[tuple[str, int], list[Node] | None] = {}

    def find(self, pattern: str, within: Node | None = None) -> Iterator[Node]:
        """The smallest node around each match. Searching the text is far quicker than walking the tree."""
        start, end = (within or self.root).byte_range
        for found in re.compile(pattern.encode()).finditer(self.source, start, end):
            if node := self.root.named_descendant_for_byte_range(*found.span()):
                yield node

    def words(self, word: str, within: Node | None = None) -> Iterator[Node]:
        """Each variable or property of this name."""
        escaped = re.escape(word)
        found = self.find(rf"{escaped}(?<![\w$]{escaped})(?![\w$])", within)
        return (node for node in found if node.type.endswith(("identifier", "identifier_pattern")))

    def occurrences(self, variable: Node) -> list[Node]:
        """Each place where this same variable stands, its declaration included."""
        name, declared = text(variable), self._scope_of(variable)
        scopes = (each for each in ancestors(variable) if each.type in BLOCKS and declared in (None, each.id))
        return next(filter(None, (self._declared_in(name, scope) for scope in scopes)), [])

    def at_top(self, name: str) -> list[Node]:
        """Each place of the variable that the file declares at its top."""
        return self._declared_in(name, self.root) or []

    def uses(self, binding: Node) -> list[Node]:
        if not self.declares(binding):
            return []
        return [unwrapped(node) for node in self.occurrences(binding) if node != binding]

    def declares(self, variable: Node) -> bool:
        return self._scope_of(variable) is not None

    def _declared_in(self, name: str, scope: Node) -> list[Node] | None:
        if (name, scope.id) not in self._variables:
            namesakes = [node for node in self.words(name, scope) if node.type in VARIABLES]
            scopes = {self._scope_of(node) for node in namesakes}
            inner = scopes - {scope.id, None}

            def is_same(node: Node) -> bool:
                declared = self._scope_of(node)
                nearest = (each.id for each in ancestors(node) if each.id in scopes)
                return not inner or (declared or next(nearest, None)) == scope.id

            self._variables[name, scope.id] = list(filter(is_same, namesakes)) if scope.id in scopes else None
        return self._variables[name, scope.id]

    def _scope_of(self, name: Node) -> int | None:
        if name.id not in self._declared:
            self._declared[name.id] = scope.id if (scope := _scope_declared_in(name, self.root)) else None
        return self._declared[name.id]


def _scope_declared_in(name: Node, root: Node) -> Node | None:
    """None if this is a use of the name, and no declaration."""
    node, above = name, parent(name)
    if above.type in ("import_specifier", "namespace_import", "import_clause"):
        return root if field(above, "alias") in (above, name) else None
    while above.type in PATTERNS or above.child_by_field_name(PASSES_ON.get(above.type, "-")) == node:
        node, above = above, parent(above)
    if node.type != "formal_parameters" and above.child_by_field_name(BINDS.get(above.type, "-")) != node:
        return None
    is_var = above.type == "variable_declarator" and parent(above).type == "variable_declaration"
    is_own_name = above.type == "function_declaration" and node.type == "identifier"
    around = ancestors(above if is_own_name else node)
    return next((each for each in around if each.type in (FUNCTIONS if is_var else BLOCKS)), None)


def parameters(function: Node) -> list[Node]:
    if single := function.child_by_field_name("parameter"):
        return [single]
    listed = function.child_by_field_name("parameters")
    return operands(listed) if listed else []


def operands(node: Node) -> list[Node]:
    """Its children, without punctuation and comments."""
    return [each for each in node.named_children if each.type != "comment"]


def literal(node: Node) -> str:
    """The text of a string that is written out. Empty for anything else."""
    return text(node)[1:-1] if node.type in ("string", "template_string") and b"${" not in (node.text or b"") else ""


def unwrapped(value: Node) -> Node:
    """Bundlers write a call as (0, module.name)()."""
    for around in ancestors(value):
        if around.type not in ("parenthesized_expression", "sequence_expression"):
            break
        value = around
    return value


def ancestors(node: Node) -> Iterator[Node]:
    for _ in range(FARTHEST_ANCESTOR):
        if not (above := node.parent):
            return
        yield (node := above)


def parent(node: Node) -> Node:
    return node.parent or node


def field(node: Node, name: str) -> Node:
    return node.child_by_field_name(name) or node


def text(node: Node) -> str:
    return (node.text or b"").decode()
