"""Parts of messages before format 4. Unlike today's, they may carry no field that the host does not know."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, Literal

from msgspec import UNSET, UnsetType, defstruct

from harness.session_log.rules.content import check_part
from harness.session_log.rules.shapes import Count, MediaType, Name, Positive
from harness.session_log.values import Row


def closed(tag: tuple[str, str] | None = None, /, **fields: Any) -> Any:
    """An object with exactly these fields. A trailing underscore marks one that may be left out."""
    members: list[Any] = [
        (name[:-1], shape if shape is Any else either(shape, UnsetType), UNSET) if name[-1] == "_" else (name, shape)
        for name, shape in fields.items()
    ]
    tag_field, tag_value = tag or (None, None)
    return defstruct("Closed", members, kw_only=True, forbid_unknown_fields=True, tag_field=tag_field, tag=tag_value)


def such_that(shape: Any, demand: str, holds: Callable[[Any], object]) -> Any:
    """A closed object whose fields must also agree with each other."""

    def check(value: Any) -> None:
        if not holds(value):
            raise ValueError(demand)

    return defstruct("Closed", [], bases=(shape,), namespace={"__post_init__": check})


def tagged(tag_field: str, variants: dict[str, Row]) -> Any:
    return either(*(closed((tag_field, tag), **fields) for tag, fields in variants.items()))


def either(*shapes: Any) -> Any:
    return reduce(operator.or_, shapes)


def array(shape: Any) -> Any:
    return list[shape]


_size: Row = {"width": Positive, "height": Positive}
_Image = closed(
    attachmentId=Name, mediaType=MediaType, bytes=Count, name_=str, originalDimensions_=closed(**_size), **_size
)
_blocks = {
    "text": {"text": str},
    "reasoning": {"text": str},
    "image": {"attachment": _Image},
    "file": {"attachment": closed(attachmentId=Name, name=str, bytes=Count)},
    "tool-call": {"id": Name, "name": Name, "arguments": str},
}
BLOCK_TYPES = frozenset({*_blocks, "tool-result"})
# A tool-result block is right in one place only, which has a shape of its own.
Block = tagged("type", _blocks)

_Sections = array(closed(name=Name, text=str))


def _is_plugin_source(source: Any) -> bool:
    compacts = source.plugin == "compact"
    if compacts == (source.compactionId is UNSET) or (source.sourceCommandId and not compacts):
        return False
    if source.form == "snapshot":
        check_part(source.sections, _Sections, "source.sections")
    elif source.form == "notice":
        check_part(source.summary, str, "source.summary")
    stray = (source.sections is not UNSET and source.form != "snapshot") or (
        source.summary is not UNSET and source.form != "notice"
    )
    return source.form is UNSET or not stray


_plugin_source: Row = {
    "plugin": Name,
    "form_": Literal["instructions", "catalog", "snapshot", "notice", "relay", "recall"],
    "sections_": Any,
    "summary_": Any,
    "compactionId_": Name,
    "sourceCommandId_": Name,
}
_PLUGIN_DEMAND = "compactionId goes with the plugin `compact`, sections with a snapshot and summary with a notice"
PluginSource = such_that(closed(("kind", "plugin"), **_plugin_source), _PLUGIN_DEMAND, _is_plugin_source)
# Outside a union, msgspec lets a tag be left out.
_SystemSource = such_that(closed(kind=Literal["plugin"], **_plugin_source), _PLUGIN_DEMAND, _is_plugin_source)

SystemRow = closed(
    turn=Positive,
    step=Positive,
    message=closed(id=Name, role=Literal["system"], source=_SystemSource, content=list[Row]),
)
