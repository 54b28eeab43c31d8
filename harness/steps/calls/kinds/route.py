"""HTTP routes. They declare no schema, so their paths, methods and fields are learned from their code as it runs."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from harness.drivers.exercise import http
from harness.drivers.exercise.order import order_of
from harness.drivers.exercise.patience import patiently
from harness.drivers.exercise.values import CHINESE, UNKNOWN_TEXT, WORD
from harness.drivers.exercise.variations import Knowledge, free_texts
from harness.evidence.calls import Answer, Call, Input, Origin
from harness.evidence.contribution import Registered
from harness.steps.calls.kinds.kind import CalledKind, shown
from harness.system import pointers

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
MOST_PATHS = 120
DEEPEST_TAIL = 3
ENOUGH_ALIKE = 3
BROKEN_JSON = '{"cut": "of'
UNKNOWN_TAIL = "no-such-thing"


class RouteKind(CalledKind):
    async def send(self, caller: "Caller", given: Input) -> Answer:
        value = given.value
        # Code may look for its parameters only in an address that has some.
        query = value.get("query") or ({"_": "1"} if given.is_traced else None)
        target, headers = http.target_of(value["path"], query), value.get("headers", {})
        sending = http.send(
            caller.rig, value["method"], target, value.get("body"), headers=headers, sender=given.condition
        )
        return await patiently(caller.rig, sending, "route")

    def first_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        yield from (self._request(target, method, target.name) for method in _methods(target))
        if target.prefix:
            for method in _methods(target)[:2]:
                yield self._request(target, method, below(target.name, UNKNOWN_TAIL), "guess")
            for path in sorted(paths_under(target, knowledge), key=order_of):
                yield from (self._request(target, method, path, "code") for method in _methods(target)[:2])

    def least_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        if "GET" in _methods(target):
            yield self._request(target, "GET", target.name)

    def from_sample(self, target: Registered, sample: Any) -> Input:
        """Text is what follows the route's path in a GET. A mapping is a body."""
        if isinstance(sample, str):
            return self._request(target, "GET", target.name + sample, "sample").but(open_parts=())
        method = next((each for each in target.methods if each != "GET"), "POST")
        return self._request(target, method, target.name).putting("/body", sample, "sample").but(open_parts=())

    def around(self, target: Registered, call: Call, knowledge: Knowledge) -> Iterator[Input]:
        given, (method, path) = call.input, (call.input.value["method"], call.input.value["path"])
        yield from (with_method(given, other) for other in _methods(target))
        if method == "GET" and isinstance(call.answer.value, dict) and call.answer.outcome == "answered":
            # What a route gives is most often what it takes.
            for other in (each for each in _methods(target) if each in ("PUT", "POST", "PATCH")):
                yield with_method(given, other).putting("/body", call.answer.value, "guess")
        if call.answer.outcome == "answered" and (texts := [at for at in free_texts(given) if at != "/path"]):
            for text in (CHINESE, UNKNOWN_TEXT):
                yield from (given.putting(at, text, "guess") for at in texts[:3])
        if target.prefix and given.origins.get("/path") == "code" and _has_room(target, path):
            yield given.putting("/path", below(path, str(knowledge.values.known_id("id", path) or 1)), "guess")
        if given.value.get("body") == {}:
            yield given.putting("/body", BROKEN_JSON, "guess")

    def with_room(self, target: Registered, given: Input) -> Input:
        path = given.value["path"]
        is_open = target.prefix and given.origins.get("/path") != "guess" and _has_room(target, path)
        return given.putting("/path", below(path, WORD), "guess") if is_open and path == target.name else given

    def placing(self, target: Registered, given: Input, at: str, value: Any, origin: Origin) -> Iterator[Input]:
        if at != "/path":
            yield given.putting(at, value, origin)
        elif found := re.fullmatch(r"(?:([A-Z]+)[ :])?([\w./:-]+)", str(value)):
            base = given.value["path"].rpartition("/")[0] if given.origins[at] == "guess" else target.name
            if found[2] not in METHODS:
                changed = given.putting(at, located(target, found[2], base), "code")
                yield with_method(changed, found[1]) if found[1] in METHODS else changed

    def is_needless(self, given: Input, earlier: Sequence[Call]) -> bool:
        """Many handlers take any method for a POST."""
        method, path = given.value["method"], given.value["path"]
        if method in ("GET", "POST"):
            return False
        same = [call for call in earlier if call.input.value["path"] == path and not call.input.condition]
        posts = {call.input.key: call for call in same if call.input.value["method"] == "POST"}
        others = (call for call in same if call.input.value["method"] == method)
        pairs = [(call, post) for call in others if (post := posts.get(with_method(call.input, "POST").key))]
        return len(pairs) >= ENOUGH_ALIKE and all(_course_of(call) == _course_of(post) for call, post in pairs)

    def shown(self, given: Input) -> str:
        value = given.value
        body = f" {shown(value['body'])}" if "body" in value else ""
        return f"{value['method']} {http.target_of(value['path'], value.get('query'))}{body}"

    def authored(self, given: Input) -> dict[str, Any]:
        value = given.value
        # A placeholder must stay readable in the query.
        target = re.sub(r"%24%7B([\w.]+)%7D", r"${\1}", http.target_of(value["path"], value.get("query")))
        more = {key: value.get(key) for key in ("method", "headers", "body")}
        return {"route": target, **more, "any_answer": True}

    def _request(self, target: Registered, method: str, path: str, origin: Origin | None = None) -> Input:
        given = Input(kind=self.name, name=target.name, value={"method": "GET", "path": path})
        return with_method(given.putting("/path", path, origin) if origin else given, method)


def with_method(given: Input, method: str) -> Input:
    given = given.but(value=pointers.put(given.value, "/method", method))
    if method == "GET":
        return given.without("/body").but(open_parts=("/query",))
    return given.but(value=given.value | {"body": given.value.get("body", {})}, open_parts=("/query", "/body"))


def below(path: str, tail: str) -> str:
    return f"{path.rstrip('/')}/{tail.lstrip('/')}"


def located(target: Registered, path: str, base: str) -> str:
    """The whole path for one that the code names, which may be only a tail, or have a parameter such as :id."""
    path = re.sub(r":\w+", "1", path)
    return path if f"{path}/".startswith(below(target.name, "")) else below(base, path)


def paths_under(target: Registered, knowledge: Knowledge) -> list[str]:
    """Those that are spelled out whole come first."""
    named = knowledge.literals.paths(target.name.rstrip("/").rpartition("/")[2])
    named.sort(key=lambda path: not path.startswith(target.name))
    return list(dict.fromkeys(located(target, path, target.name) for path in named if ".." not in path))[:MOST_PATHS]


def _course_of(call: Call) -> object:
    return call.answer.status, [(each.file, each.start) for each in call.entered.functions]


def _methods(target: Registered) -> list[str]:
    return [method for method in METHODS if method in (target.methods or METHODS)]


def _has_room(target: Registered, path: str) -> bool:
    return path.removeprefix(target.name).count("/") < DEEPEST_TAIL
