"""Does the code allow for a name's absence? Where that is in doubt, it may."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from harness.drivers.api import functions
from harness.drivers.packages.syntax import (
    FUNCTIONS,
    Script,
    ancestors,
    field,
    literal,
    operands,
    parameters,
    parent,
    text,
    unwrapped,
)

CHOICES = ("if_statement", "ternary_expression", "switch_statement", "while_statement")
# The host calls what stands under these keys, whichever host it is. The first two get the input of a user or the model.
TAKES_INPUT = ("execute", "handler")
CALLED_BY_THE_HOST = (*TAKES_INPUT, "apply", "factory", "fetch", "render", "text")
# A function of the plugin's own that takes a callback may catch its error, or call it only on some hosts.
ALWAYS_CALL_BACK = ("defineTool", "effect", "forEach", "map", "plugin", "register", "setInterval", "setTimeout")
TESTING_OPERATORS = ("&&", "||", "??", "==", "===", "!=", "!==", "instanceof")
MOST_CALLERS = 6


def is_tested(read: Node) -> bool:
    """Whether this asks if the name exists, as `typeof a.b`, `a.b?.()`, `a.b ?? c` and `if (a.b)` do."""
    above = parent(read := unwrapped(read))
    if above.type in ("member_expression", "subscript_expression", "call_expression"):
        return _is_optional(above) and operands(above)[0] == read
    if above.type == "arguments":
        return text(field(parent(above), "function")) in ("Array.isArray", "Boolean")
    is_condition = above.type in CHOICES and field(above, "condition") == read
    return (
        is_condition
        or above.type == "unary_expression"
        or (above.type == "binary_expression" and text(field(above, "operator")) in TESTING_OPERATORS)
        or read.type.endswith("assignment_pattern")
    )


def is_needed(read: Node) -> bool:
    """Whether it throws if it is undefined."""
    above = parent(read := unwrapped(read))
    if above.type in ("member_expression", "subscript_expression", "call_expression", "new_expression"):
        return operands(above)[0] == read and not _is_optional(above)
    return above.type == "for_in_statement" and field(above, "right") == read and text(field(above, "operator")) == "of"


def is_assigned(read: Node) -> bool:
    return parent(read).type.endswith("assignment_expression") and field(parent(read), "left") == read


def _is_optional(node: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in node.children)


class Ways:
    """`happens` says whether the host has a service or an event, for the callback that waits for it."""

    def __init__(self, scripts: Sequence[Script], happens: Callable[[str], bool]) -> None:
        self._scripts, self._happens = scripts, happens
        self._entries = {
            (owner.file, function.id)
            for script in scripts
            for entry in functions.entries(scripts, script)
            if not functions.is_of_inner_plugin(entry)
            for owner, function in functions.named_by(scripts, script, entry)
        }

    def is_plain(self, script: Script, node: Node, callers: int = MOST_CALLERS) -> bool:
        """Whether every way here from the plugin's start depends on nothing but a call's input."""
        if _is_optional(node):
            return False
        # While it holds, we have a function in hand that nothing has been seen to call.
        is_deferred = callers < MOST_CALLERS and functions.arguments_of(node) is None
        for above in ancestors(node):
            if (script.file, above.id) in self._entries:
                return True
            if above.type in ("function_declaration", "variable_declarator") and (
                is_deferred or above.type in FUNCTIONS
            ):
                uses = list(functions.references(self._scripts, script, field(above, "name")))
                if text(field(above, "value")).startswith("async") and any(_keeps_promise(use) for _, use in uses):
                    return False
                return bool(callers and uses) and all(self.is_plain(owner, use, callers - 1) for owner, use in uses)
            if not self._lets_through(script, above, node, is_deferred=is_deferred):
                return False
            is_deferred = above.type in FUNCTIONS or (is_deferred and above.type != "expression_statement")
            node = above
        return False

    def _lets_through(self, script: Script, above: Node, node: Node, *, is_deferred: bool) -> bool:
        match above.type:
            case "try_statement" | "class_body" | "program":
                return False
            case "member_expression":
                return text(field(above, "property")) != "catch"
            case "call_expression" if node.type == "arguments":
                return not (_is_optional(above) or "?." in text(field(above, "function")))
            case "assignment_pattern" | "object_assignment_pattern":
                return False
            case "augmented_assignment_expression":
                return text(field(above, "operator")) not in ("&&=", "||=", "??=")
            case "object" if is_deferred:
                injected = (field(each, "value") for each in operands(above) if text(field(each, "key")) == "inject")
                return all(self._happens(literal(name)) for names in injected for name in operands(names) or [names])
            case "method_definition":
                return text(field(above, "name")) in CALLED_BY_THE_HOST
            case "pair" if is_deferred:
                return text(field(above, "key")) in CALLED_BY_THE_HOST
            case "assignment_expression" | "return_statement" if is_deferred:
                return False
            case "binary_expression" if field(above, "right") == node:
                return text(field(above, "operator")) not in ("&&", "||", "??") or _is_input(
                    script, field(above, "left")
                )
            case "arguments" if is_deferred:
                return self._is_called_back(above)
            case "statement_block":
                earlier = (each for each in operands(above) if each.end_byte <= node.start_byte)
                exits = (
                    each for each in earlier if each.type in (*CHOICES, "try_statement") and _may_leave(script, each)
                )
                return all(_is_input(script, _condition(each)) for each in exits)
            case kind if kind in CHOICES:
                return _condition(above) == node or _is_input(script, _condition(above))
        return True

    def _is_called_back(self, arguments: Node) -> bool:
        method = text(field(field(parent(arguments), "function"), "property"))
        if method not in ("inject", "on", "once"):
            return method in ALWAYS_CALL_BACK
        first = operands(arguments)[0]
        return all(self._happens(literal(each)) for each in (operands(first) if first.type == "array" else [first]))


def _keeps_promise(use: Node) -> bool:
    """Whether this calls an async function and holds on to its promise, whose failure may then be handled anywhere."""
    if functions.arguments_of(use) is None:
        return False
    return parent(parent(use)).type in ("variable_declarator", "array", "arguments", "member_expression")


def _condition(choice: Node) -> Node:
    return choice.child_by_field_name("condition") or field(choice, "value")


def _may_leave(script: Script, statement: Node) -> bool:
    return any(script.find(r"\b(return|throw|continue|break)\b", statement))


def _is_input(script: Script, condition: Node) -> bool:
    """Whether it names nothing but the first parameter of a tool's or a route's own function."""
    function = functions.around(condition)
    key = text(field(function, "name") if function.type == "method_definition" else field(parent(function), "key"))
    given = {text(word) for first in parameters(function)[:1] for word in script.find(r"[\w$]+", first)}
    named = {text(word) for word in script.find(r"[\w$]+", condition) if word.type in ("identifier", "this")}
    return key in TAKES_INPUT and bool(named) and named <= given
