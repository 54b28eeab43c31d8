"""Which function a name stands for, and where a function is called, across the files of one plugin."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from harness.drivers.packages.syntax import FUNCTIONS, Script, ancestors, field, operands, parent, text, unwrapped

Found = Iterator[tuple[Script, Node]]
MOST_ALIASES = 3


def entries(scripts: Sequence[Script], script: Script) -> Iterator[Node]:
    """The functions, or the names of those, to which the host gives a plugin's context."""
    for word in script.words("apply"):
        above = parent(word)
        if above.type in ("function_declaration", "method_definition") and parent(above).type != "class_body":
            yield above
        elif above.type == "variable_declarator" and field(above, "name") == word:
            yield field(above, "value")
        elif above.type == "export_specifier" and field(above, "alias") == word:
            yield field(above, "name")
        elif above.type == "member_expression" and text(above).endswith("exports.apply"):
            yield field(parent(above), "right")
        elif above.type == "pair" and field(above, "key") == word:
            value = field(above, "value")
            # esbuild writes an export as `apply: () => name`.
            is_getter = text(value).replace(" ", "").startswith("()=>")
            yield field(value, "body") if is_getter else value
    for exported in script.find(r"export default (?:async\b|function\b|\(|\w+ ?=>)"):
        if exported.type == "export_statement" and not _is_imported(scripts, script):
            yield exported.child_by_field_name("declaration") or field(exported, "value")


def is_of_inner_plugin(entry: Node) -> bool:
    """Whether it belongs to an object that the plugin's own code may or may not give to `ctx.plugin`."""
    holder = parent(parent(entry) if parent(entry).type == "pair" else entry)
    return holder.type == "object" and parent(holder).type in ("variable_declarator", "arguments", "ternary_expression")


def _is_imported(scripts: Sequence[Script], script: Script) -> bool:
    """The default export of such a file is a helper, and the host does not call it."""
    name = re.escape(PurePosixPath(script.file).stem)
    importing = rf"""import +[\w$]+[^'"\n]*from *['"]\.[^'"\n]*\b{name}(\.\w+)?['"]"""
    return any(any(other.find(importing)) for other in scripts if other is not script)


def named_by(scripts: Sequence[Script], script: Script, node: Node, aliases: int = MOST_ALIASES) -> Found:
    """The function that this is or stands for. That of a class is its constructor."""
    if node.type in FUNCTIONS - {"program"}:
        yield script, node
    elif node.type in ("class", "class_declaration"):
        methods = operands(field(node, "body"))
        yield from ((script, each) for each in methods if text(field(each, "name")) == "constructor")
    elif node.type == "identifier" and aliases:
        for declaration in (parent(each) for each in script.occurrences(node) if script.declares(each)):
            if declaration.type == "import_specifier":
                for other, name in _exported(scripts, script, text(field(declaration, "name"))):
                    yield from named_by(scripts, other, name, aliases - 1)
            elif declaration.type in ("variable_declarator", "function_declaration", "class_declaration"):
                yield from named_by(scripts, script, field(declaration, "value"), aliases - 1)


def references(scripts: Sequence[Script], script: Script, name: Node) -> Found:
    """Where the variable that is declared here is used, in the files that import it too."""
    yield from ((script, use) for use in script.uses(name) if parent(use).type != "export_specifier")
    if any(node == name for _, node in _declarations_at_top(script, text(name))):
        for other in (each for each in scripts if each is not script):
            for word in (each for each in other.words(text(name)) if parent(each).type == "import_specifier"):
                local = parent(word).child_by_field_name("alias") or word
                yield from ((other, use) for use in other.uses(local))


def calls_of(scripts: Sequence[Script], script: Script, function: Node) -> Found:
    holder = function if function.type == "function_declaration" else parent(function)
    if holder.type in ("function_declaration", "variable_declarator"):
        uses = references(scripts, script, field(holder, "name"))
        yield from ((owner, parent(use)) for owner, use in uses if arguments_of(use) is not None)


def around(node: Node) -> Node:
    return next((each for each in ancestors(node) if each.type in FUNCTIONS), node)


def arguments_of(callee: Node) -> list[Node] | None:
    """None unless it is called."""
    call = parent(callee := unwrapped(callee))
    is_called = call.type == "call_expression" and field(call, "function") == callee
    return operands(field(call, "arguments")) if is_called else None


def clauses(statement: Node) -> Iterator[Node]:
    """The names that an import or export statement lists, and its `* as name`."""
    for node in operands(statement):
        if node.type in ("import_specifier", "export_specifier", "namespace_import"):
            yield node
        elif node.type in ("import_clause", "named_imports", "export_clause"):
            yield from clauses(node)


def _exported(scripts: Sequence[Script], importer: Script, name: str) -> Found:
    """Only where one file alone declares it, so that no path has to be resolved."""
    found = [each for script in scripts if script is not importer for each in _declarations_at_top(script, name)]
    yield from found if len(found) == 1 else ()


def _declarations_at_top(script: Script, name: str) -> Found:
    return (
        (script, node) for node in script.at_top(name) if script.declares(node) and "import" not in parent(node).type
    )
