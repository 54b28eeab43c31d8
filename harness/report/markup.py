"""HTML in which all text is escaped. Loading a template engine would cost more than writing the page does."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from harness.report.terminal import printable

Content = str | Iterable["Content"]
EMPTY_ELEMENTS = ("img", "meta")


def tag(name: str, /, *content: Content, **attributes: str) -> Markup:
    """`name` may end in classes, as in `span.badge.fail`."""
    element, *classes = name.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    written = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    opening = f"<{element}{written}>"
    return Markup(opening if element in EMPTY_ELEMENTS else f"{opening}{_join(content)}</{element}>")


def fold(title: Content, content: Content, *, unfolded: bool = False) -> Markup:
    return tag("details", tag("summary", title), content, **({"open": ""} if unfolded else {}))


def _join(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    return escape(printable(content)) if isinstance(content, str) else "".join(map(_join, content))
