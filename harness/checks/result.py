"""What a check returns, and the few ways to build it."""

import functools
import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, ParamSpec

import msgspec

from harness.evidence.contribution import Thrown
from harness.system.errors import Halt, Owner, Symptom, Unavailable

P = ParamSpec("P")
Verdict = Literal["pass", "fail", "inconclusive"]
LinkState = Literal["ok", "fail", "not observed", "not reached"]
# What differs between two runs that go the same way: addresses, our own folders, nonces, ids and counts.
# An HTTP status is none of these.
INCIDENTAL = re.compile(r"https?://[^/\s]+|\brig-[\w-]+|\b[0-9a-f]{4,}\b|(?![45]\d\d\b)\b\d+")
LONGEST_ERROR = 200


class Link(msgspec.Struct, frozen=True):
    """One link of a proof chain. `detail` says where the proof is, or what is there instead."""

    name: str
    state: LinkState
    detail: str = ""


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """`observed` holds the names that a check of tools saw; `missing` and `extra` are the difference.

    `symptom` and `signs` are for blame. The signs of noise are the errors that were logged.
    `source` is the FILE:LINE of the fault, in the plugin's folder. `error` is the message of the error behind it.
    Results with the same `cause` are one finding. `culprits` are the packages in the smallest set that shows it.
    """

    id: str = ""
    verdict: Verdict
    message: str
    blame: str | None = None
    links: tuple[Link, ...] = ()
    observed: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    symptom: Symptom = ""
    signs: tuple[str, ...] = ()
    source: str = ""
    error: str = ""
    cause: str = ""
    culprits: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        """So that `assert check(...)` can fail."""
        return self.ok

    def named(self, id: str) -> "Result":
        return msgspec.structs.replace(self, id=id)

    def blaming(self, blame: Owner) -> "Result":
        """Put the blame where a control has shown it to lie."""
        return self if self.ok else msgspec.structs.replace(self, blame=blame)

    def showing(self, symptom: Symptom) -> "Result":
        """Give a failure a symptom, unless it has one."""
        return self if self.ok or self.symptom else msgspec.structs.replace(self, symptom=symptom)

    def at(self, source: str) -> "Result":
        return msgspec.structs.replace(self, source=source)

    def raised(self, error: Thrown) -> "Result":
        """One line of code that throws one class of error is one cause, whichever check or contribution meets it."""
        identity = _digest(error.plugin, error.place, error.error_class) if error.place else self.cause
        if error.thrower == "host":
            # The host's lines are not shown to anybody, and its error is the same wherever it comes out.
            identity = _digest(essence(error.error))
        return msgspec.structs.replace(self.caused_by(error.message), source=error.place, cause=identity)

    def about(self, contribution: str) -> "Result":
        """Where no line is known, a check's failure for one contribution is one cause, whatever its words."""
        return self if self.ok or self.cause else msgspec.structs.replace(self, cause=_digest(self.id, contribution))

    def caused_by(self, error: str) -> "Result":
        return msgspec.structs.replace(self, error=error.partition("\n")[0][:LONGEST_ERROR])

    def saying(self, *after: str, before: str = "") -> "Result":
        """Add lines to the message of a result that did not pass. They explain it, and leave its cause as it is."""
        message = "\n".join(filter(None, [before, self.message, *after]))
        return self if self.ok else msgspec.structs.replace(self, message=message, cause=cause_of(self))

    def following(self, earlier: "Result") -> "Result":
        return msgspec.structs.replace(self, cause=cause_of(earlier), culprits=earlier.culprits)


def cause_of(result: Result) -> str:
    """Its identity. Those with no line or contribution share one if they say the same, but for nonces and counts."""
    return (
        "" if result.ok else result.cause or _digest(result.id, result.verdict, result.source, essence(result.message))
    )


def one_for_each_cause(results: Iterable[Result]) -> list[Result]:
    return list({cause_of(result): result for result in results}.values())


def _digest(*facts: str) -> str:
    return hashlib.sha256(" ".join(facts).encode("utf-8", "replace")).hexdigest()[:12]


def essence(text: str) -> str:
    """Two texts that say the same thing have the same essence."""
    return INCIDENTAL.sub("", text)


def result_of(halt: Halt) -> Result:
    verdict: Verdict = "inconclusive" if isinstance(halt, Unavailable) else "fail"
    return Result(id=halt.check, verdict=verdict, message=str(halt), blame=halt.blame, symptom=halt.symptom)


def check(id: str) -> Callable[[Callable[P, Result]], Callable[P, Result]]:
    """Give a function's results their check id."""

    def decorate(function: Callable[P, Result]) -> Callable[P, Result]:
        @functools.wraps(function)
        def identified(*args: P.args, **kwargs: P.kwargs) -> Result:
            return function(*args, **kwargs).named(id)

        return identified

    return decorate


def passed(message: str) -> Result:
    return Result(verdict="pass", message=message)


def failed(message: str, blame: Owner = "unknown") -> Result:
    return Result(verdict="fail", message=message, blame=blame)


def inconclusive(cause: str, remedy: str, blame: Owner = "unknown") -> Result:
    return Result(verdict="inconclusive", message=f"{cause}\nRemedy: {remedy}", blame=blame)


def link(name: str, proof: str | None, otherwise: str) -> Link:
    """A link that holds if there is proof, such as a record's ref."""
    return Link(name, "ok", proof) if proof else Link(name, "fail", otherwise)


def chain(links: Sequence[Link], blame: Owner = "unknown") -> Result:
    """Name the first broken link. A link that could not be observed leaves the chain inconclusive."""
    for number, broken in enumerate(links, 1):
        if broken.state == "fail":
            shown = (*links[:number], *(Link(later.name, "not reached") for later in links[number:]))
            message = f'broken at link {number} of {len(links)}, "{broken.name}": {broken.detail}'
            return Result(verdict="fail", message=message, blame=blame, links=shown)
    if unseen := [each.name for each in links if each.state != "ok"]:
        message = f"not observed: {', '.join(unseen)}"
        return Result(verdict="inconclusive", message=message, blame="unknown", links=tuple(links))
    return Result(verdict="pass", message=f"all {len(links)} links hold", links=tuple(links))


def same_names(found: Iterable[str], expected: Iterable[str], where: str, blame: Owner = "unknown") -> Result:
    """Compare tool names. A name that stands twice is extra."""
    observed, wanted = tuple(sorted(found)), set(expected)
    missing = tuple(sorted(wanted.difference(observed)))
    extra = tuple(name for at, name in enumerate(observed) if name not in wanted or observed.index(name) < at)
    if not missing and not extra:
        return Result(verdict="pass", message=f"{where} has the {len(wanted)} expected tools", observed=observed)
    parts = [f"{label}: {', '.join(names)}" for label, names in (("missing", missing), ("extra", extra)) if names]
    message = "\n".join([f"{where} has {len(observed)} tools, expected {len(wanted)}", *parts])
    return Result(verdict="fail", message=message, blame=blame, observed=observed, missing=missing, extra=extra)
