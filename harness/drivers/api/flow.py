"""Follow the host's values through a plugin's code, from its context and its imports to the members that it reads."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from tree_sitter import Node

from harness.drivers.api import functions
from harness.drivers.api.guards import is_assigned
from harness.drivers.packages.syntax import Script, ancestors, field, literal, operands, parameters, parent, text
from harness.evidence.api import SESSION, Kind

# A value that stands in one of these may be that of the whole expression.
PASSED_THROUGH = ("parenthesized_expression", "await_expression", "sequence_expression", "ternary_expression")
TAKES_EACH = ("forEach", "map", "flatMap", "filter", "find", "some", "every")
MAKES_CONTEXT = ("extend", "isolate", "intercept")


@dataclass(frozen=True)
class Value:
    """`name` is that of the service or the module. Unless it `is_traced`, it may be something else too."""

    kind: Literal["context", "service", "module", "agent", "agents", "sessions"]
    name: str = ""
    is_traced: bool = True


CLASSES = {
    "Session": Value("service", SESSION),
    "Session[]": Value("sessions"),
    "Agent": Value("agent"),
    "Agent[]": Value("agents"),
}
ELEMENTS = {"sessions": CLASSES["Session"], "agents": CLASSES["Agent"]}


class Read(NamedTuple):
    """`node` is the expression or the pattern that reads it."""

    script: Script
    node: Node
    kind: Kind
    name: str
    owner: str
    is_traced: bool


class Flow:
    """`services` are those that the code may have injected, and `gives` is that of the host's `Api`."""

    def __init__(self, scripts: Sequence[Script], services: Collection[str], gives: Mapping[str, str]) -> None:
        self._scripts, self._services, self._gives = scripts, services, gives
        self._queue = deque[tuple[Script, Node, Value]]()
        self._seen = set[tuple[str, int, str, str]]()
        self._reads: dict[tuple[str, int, Kind], Read] = {}

    def reads(self, modules: Collection[str]) -> list[Read]:
        """Of services and their members, and of these modules and their exports."""
        for script in self._scripts:
            for function in functions.entries(self._scripts, script):
                self._bind_first(script, function, Value("context"))
            for module in modules:
                self._import(script, module)
        self._drain()
        for script in self._scripts:
            for node in _by_convention(script, r"(?:ctx|Ctx)\b", ("ctx", "Ctx")):
                self._add(script, node, Value("context", is_traced=False))
            for node in _by_convention(script, r"agent(?=\??\.session\b)", ("agent",)):
                self._add(script, node, Value("agent", is_traced=False))
        self._drain()
        return list(self._reads.values())

    def _add(self, script: Script, node: Node, value: Value) -> None:
        if (key := (script.file, node.id, value.kind, value.name)) not in self._seen:
            self._seen.add(key)
            self._queue.append((script, node, value))

    def _note(self, script: Script, node: Node, kind: Kind, name: str, of: Value) -> None:
        self._reads.setdefault((script.file, node.id, kind), Read(script, node, kind, name, of.name, of.is_traced))

    def _drain(self) -> None:
        while self._queue:
            self._follow(*self._queue.popleft())

    def _import(self, script: Script, module: str) -> None:
        value = Value("module", module)
        for source in (parent(each) for each in script.find(module.replace(".", r"\.")) if text(each) == module):
            above = parent(source)
            if above.type == "arguments" and field(parent(above), "function").type in ("import", "identifier"):
                self._note(script, parent(above), "module", module, Value("module"))
                self._add(script, parent(above), value)
            elif above.type in ("import_statement", "export_statement"):
                self._note(script, source, "module", module, Value("module"))
                for clause in functions.clauses(above):
                    if clause.type == "namespace_import":
                        self._bind(script, operands(clause)[0], value)
                        continue
                    local = clause.child_by_field_name("alias") or field(clause, "name")
                    for node in (clause, *script.uses(local)):
                        self._note(script, node, "export", text(field(clause, "name")).strip("'\""), value)

    def _follow(self, script: Script, node: Node, value: Value) -> None:
        above, perhaps = parent(node), replace(value, is_traced=False)
        match above.type:
            case "member_expression" if field(above, "object") == node:
                self._read(script, above, text(field(above, "property")), value)
            case "subscript_expression" if field(above, "object") == node:
                if value.kind in ELEMENTS:
                    self._add(script, above, _like(ELEMENTS[value.kind], value))
                elif key := literal(field(above, "index")):
                    self._read(script, above, key, value)
            case "variable_declarator" if field(above, "value") == node:
                self._bind(script, field(above, "name"), value)
            case "assignment_expression" | "assignment_pattern" if field(above, "right") == node:
                self._bind(script, field(above, "left"), perhaps)
            case "for_in_statement" if field(above, "right") == node and value.kind in ELEMENTS:
                self._bind(script, field(above, "left"), _like(ELEMENTS[value.kind], value))
            case "arguments":
                self._pass(script, parent(above), operands(above).index(node), value)
            case "return_statement" | "arrow_function" if field(above, "parameter") != node:
                for caller, call in functions.calls_of(self._scripts, script, functions.around(node)):
                    self._add(caller, call, perhaps)
            case "binary_expression":
                operator = text(field(above, "operator"))
                if operator in ("??", "||") or (operator == "&&" and field(above, "right") == node):
                    self._add(script, above, perhaps)
            case kind if kind in PASSED_THROUGH and field(above, "condition") != node:
                if kind != "sequence_expression" or operands(above)[-1] == node:
                    self._add(script, above, perhaps if kind == "ternary_expression" else value)

    def _pass(self, script: Script, call: Node, position: int, value: Value) -> None:
        callee = call.child_by_field_name("function") or field(call, "constructor")
        if text(callee).startswith("__toESM"):
            self._add(script, call, value)
        for owner, function in functions.named_by(self._scripts, script, callee):
            for parameter in parameters(function)[position : position + 1]:
                self._bind(owner, parameter, value)

    def _bind_first(self, script: Script, function: Node, value: Value) -> None:
        """`function` is a function, or the name of one."""
        for owner, each in functions.named_by(self._scripts, script, function):
            for parameter in parameters(each)[:1]:
                self._bind(owner, parameter, value)

    def _bind(self, script: Script, target: Node, value: Value) -> None:
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            places = script.occurrences(target)
            value = replace(value, is_traced=False) if any(map(is_assigned, places)) else value
            for node in places:
                self._add(script, node, value)
        elif target.type in ("assignment_pattern", "object_assignment_pattern"):
            self._bind(script, field(target, "left"), value)
        elif target.type == "object_pattern":
            for part in (each for each in operands(target) if each.type != "rest_pattern"):
                key = part.child_by_field_name("key") or field(part, "left")
                self._read(script, part, text(key).strip("'\""), value, into=field(part, "value"))
        elif target.type == "member_expression" and field(target, "object").type == "this":
            body = next((each for each in ancestors(target) if each.type == "class_body"), None)
            for word in script.words(text(field(target, "property")), body) if body else ():
                if text(parent(word)) == text(target):
                    self._add(script, parent(word), value)

    def _read(self, script: Script, node: Node, key: str, of: Value, into: Node | None = None) -> None:
        """`node` reads this key of the value. It is a part of a pattern if it puts that `into` a variable."""
        arguments = None if into else functions.arguments_of(node)
        result = None
        if of.kind in ("service", "module"):
            self._note(script, node, "member" if of.kind == "service" else "export", key, of)
            for use in script.uses(into) if into and of.kind == "module" else ():
                self._note(script, use, "export", key, of)
            if arguments is not None and (given := CLASSES.get(self._gives.get(f"{of.name}.{key}", ""))):
                self._add(script, parent(node), _like(given, of))
        elif of.kind == "context" and arguments is not None:
            self._call_context(script, parent(node), key, arguments, of)
        elif of.kind == "context" and key in self._services:
            self._note(script, node, "service", key, of)
            result = Value("service", key)
        elif of.kind == "agent":
            result = {"session": CLASSES["Session"], "ctx": Value("context")}.get(key)
        elif of.kind in ELEMENTS and key in TAKES_EACH and arguments:
            self._bind_first(script, arguments[0], _like(ELEMENTS[of.kind], of))
        if result:
            (self._bind if into else self._add)(script, into or node, _like(result, of))

    def _call_context(self, script: Script, call: Node, method: str, arguments: list[Node], context: Value) -> None:
        first = literal(arguments[0]) if arguments else ""
        if method == "get" and first:
            self._note(script, call, "service", first, context)
            self._add(script, call, Value("service", first, context.is_traced))
        elif method in ("inject", "plugin") and arguments:
            self._bind_first(script, arguments[-1 if method == "inject" else 0], context)
        elif method in ("on", "once") and len(arguments) > 1 and (given := CLASSES.get(self._gives.get(first, ""))):
            self._bind_first(script, arguments[1], _like(given, context))
        elif method in MAKES_CONTEXT:
            self._add(script, call, context)


def _like(value: Value, source: Value) -> Value:
    return replace(value, is_traced=source.is_traced)


def _by_convention(script: Script, pattern: str, endings: tuple[str, ...]) -> Iterator[Node]:
    """The variables and properties that have such a name, but for a variable that holds an object of the plugin's."""
    for node in (each for each in script.find(pattern) if text(each).endswith(endings)):
        if node.type == "property_identifier" and parent(node).type == "member_expression":
            yield parent(node)
        elif node.type == "identifier":
            declarations = (parent(each) for each in script.occurrences(node)[:1])
            if all(field(each, "value").type != "object" for each in declarations):
                yield node
