"""The facts of an error in the page, in the form that the judge has for one in the host."""

import re
from typing import Literal

import msgspec

from harness.evidence.contribution import Thrown

REACT_CODE = re.compile(r"Minified React error #(\d+)")
REACT_ERRORS = {
    "31": "an object is used as a child",
    "62": "`style` must be an object, not a string",
    "130": "a component is undefined; check its import",
    "185": "an effect sets state in an endless loop",
    "300": "a component called fewer hooks than in its last render",
    "301": "a component sets state while it renders, in an endless loop",
    "310": "a component called more hooks than in its last render",
    "321": "a hook is called outside a component, or through a second copy of React",
}
FATES: dict[str, Literal["escaped", "caught"]] = {"exception": "escaped", "crash": "escaped", "caught": "caught"}


class Facts(msgspec.Struct, frozen=True):
    """As js/page/errors.cjs gives them."""

    error: str
    raiser: Literal["hand", "engine", "builtin", "evaluated", "browser"]
    builtin: str = ""
    frame: str = ""
    headline: str = ""

    def is_quoted_in(self, text: str) -> bool:
        return self.error in text or (": " in self.headline and self.headline in text)


def thrown_of(facts: Facts, kind: str, owner: str) -> Thrown:
    """Still without its place. React's number for an error stands for its class."""
    thrown = Thrown(
        plugin=owner,
        error=facts.error[:2000],
        fate=FATES.get(kind, "logged"),
        raiser=facts.raiser,
        builtin=facts.builtin,
    )
    if code := REACT_CODE.search(facts.error):
        meaning = REACT_ERRORS.get(code[1], f"see https://react.dev/errors/{code[1]}")
        thrown.error, thrown.error_code = f"React error #{code[1]}: {meaning}", "react"
    return thrown
