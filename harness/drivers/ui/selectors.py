"""Can a selector ever match? Not if it needs a name that no code of the page ever gives to an element."""

import re
from collections.abc import Iterator

ATTRIBUTE = re.compile(r"""\[\s*([\w-]+)\s*(?:[~|^$*]?=\s*["']?([^"'\]]*)["']?[^\]]*)?\]""")
NAME = re.compile(r"[.#]([A-Za-z_][\w-]*)")
GROUP = re.compile(r"\([^()]*\)")
# What stands before a name where it is only searched for or styled.
IN_A_SELECTOR = re.compile(r"""(?:[.#\[]|\[[\w-]+[~|^$*]?=\\?["']?|By(?:Id|ClassName)\(\s*["'`])$""")
# A shorter name is in any large script by chance.
SHORTEST = 4


def lacking_name(selector: str, own_code: str, page_code: str) -> str:
    """Empty if any of its alternatives may match. Only a name that the plugin spells out counts, not one from data."""
    while GROUP.search(selector):
        selector = GROUP.sub("", selector)
    lacking = [
        next((name for name in _names(each) if name in own_code and not _is_given(name, page_code)), "")
        for each in re.split(r",(?![^\[]*\])", selector)
    ]
    return lacking[0] if all(lacking) else ""


def _names(selector: str) -> Iterator[str]:
    names = NAME.findall(ATTRIBUTE.sub(" ", selector))
    for attribute, value in ATTRIBUTE.findall(selector):
        names += [attribute] * attribute.startswith("data-") + [value] * (attribute not in ("href", "src", "style"))
    return (name for name in names if len(name) >= SHORTEST)


def _is_given(name: str, code: str) -> bool:
    if name.startswith("data-"):
        key = re.sub(r"-(\w)", lambda letter: letter[1].upper(), name.removeprefix("data-"))
        if re.search(rf"dataset\.{re.escape(key)}\s*=(?!=)", code):
            return True
    # An attribute's name is whole, while a class may be the start of a longer one that a bundler made.
    places = re.finditer(re.escape(name) + r"(?![\w-])" * name.startswith("data-"), code)
    return any(not IN_A_SELECTOR.search(code[max(0, place.start() - 40) : place.start()]) for place in places)
