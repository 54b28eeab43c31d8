"""Parts of messages before format 4. Unlike today's, they may carry no field that the host does not know."""

import operator
from functools import reduce
from typing import Any, Literal

from msgspec import UNSET, UnsetType, defstruct

from harness.evidence.session_log.findings import Refusal
from harness.evidence.session_log.rules.content import check_part
from harness.evidence.session_log.rules.shapes import Count, MediaType, Name, Positive
from harness.evidence.session_log.values import Row


def closed(tag: tuple[str, str] | None = None, /, **fields: Any) -> Any:
    """An object with exactly these fields. A trailing underscore marks one that may be left out."""
    members: list[Any] = [
        (name[:-1], shape if shape is Any else either(shape, UnsetType), UNSET) if name[-1] == "_" else (name, shape)
        for name, shape in fields.items()
    ]
    tag_field, tag_value = tag or (None, None)
    return defstruct("Closed", members, kw_only=True, forbid_unknown_fields=True, tag_field=tag_field, tag=tag_value)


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
Block = either(*(closed(("type", kind), **fields) for kind, fields in _blocks.items()))

PLUGIN_SOURCE: Row = {
    "plugin": Name,
    "form_": Literal["instructions", "catalog", "snapshot", "notice", "relay", "recall"],
    "sections_": Any,
    "summary_": Any,
    "compactionId_": Name,
    "sourceCommandId_": Name,
}
_Sections = array(closed(name=Name, text=str))

SystemRow = closed(
    turn=Positive,
    step=Positive,
    message=closed(
        id=Name, role=Literal["system"], source=closed(kind=Literal["plugin"], **PLUGIN_SOURCE), content=list[Row]
    ),
)


def check_plugin_source(source: Any) -> None:
    compacts = source.plugin == "compact"
    if compacts == (source.compactionId is UNSET) or (source.sourceCommandId and not compacts):
        raise Refusal("shape", "source: compactionId and sourceCommandId belong to the plugin `compact`")
    if source.form is UNSET:
        return
    for form, name, shape in (("snapshot", "sections", _Sections), ("notice", "summary", str)):
        if source.form == form:
            check_part(getattr(source, name), shape, f"source.{name}")
        elif getattr(source, name) is not UNSET:
            raise Refusal("shape", f'source: `{name}` belongs to the form "{form}"')
