"""What the source, the blocks and the recorded stream of a message may hold."""

from typing import Any

from msgspec import ValidationError, convert

from harness.session_log.findings import Refusal
from harness.session_log.rules.shapes import CallBlock, ImageBlock, Source, TextBlock, explain
from harness.session_log.values import Row, as_list, as_object, as_text

# Tuples, because a block's type may be any JSON value, hashable or not.
RETIRED_BLOCK = ("tool-result",)
TOOL_CHANGES = ("tool-addition", "tool-removal")
_RESERVED = RETIRED_BLOCK + TOOL_CHANGES
_SYSTEM_BLOCKS = {"text": TextBlock, "reasoning": TextBlock, "tool-call": CallBlock, "image": ImageBlock}


def check_source(source: Source) -> None:
    if source.kind == "plugin":
        name = as_text(source.plugin) or "NAME"
        raise Refusal("source-kind", f'format 4 has no source kind "plugin"; write {{"kind": "plugin:{name}"}}')


def check_blocks(content: Any, banned: tuple[str, ...] = _RESERVED) -> bool:
    """Refuse blocks of a banned type. Returns whether there is an image among the rest."""
    has_image = False
    for block in as_list(content):
        if type(block) is dict and (kind := block.get("type")) != "text":
            if kind in banned:
                raise _misplaced(kind)
            has_image = has_image or kind == "image"
    return has_image


def check_stream(stream: list[Any]) -> None:
    for entry in stream:
        if type(entry) is dict and type(chunk := entry.get("chunk")) is dict and entry.get("type") == "chunk":
            step = chunk.get("type")
            if step == "block-start":
                if chunk.get("blockType") in _RESERVED:
                    raise _misplaced(chunk["blockType"])
            elif step == "block-end" and as_object(chunk.get("block")).get("type") in _RESERVED:
                raise _misplaced(chunk["block"]["type"])
        elif entry is None:
            raise Refusal("shape", "data.stream: the export fails on an entry that is null")


def check_system_blocks(content: list[Any]) -> None:
    check_blocks(content)
    for index, block in enumerate(content):
        kind = as_text(as_object(block).get("type"))
        if not kind:
            raise Refusal("shape", f"data.message.content[{index}]: a block needs a type")
        if kind in _SYSTEM_BLOCKS:
            check_part(block, _SYSTEM_BLOCKS[kind], f"data.message.content[{index}]")


def check_object(value: Any, place: str) -> Row:
    if type(value) is not dict:
        raise Refusal("shape", f"{place}: expected `object`")
    return value


def check_part(value: Any, shape: Any, place: str) -> Any:
    """Hold a value from inside a row to a shape."""
    try:
        return convert(value, shape)
    except ValidationError as error:
        raise Refusal("shape", explain(error, place)) from error


def _misplaced(kind: str) -> Refusal:
    if kind in TOOL_CHANGES:
        return Refusal("block", f"only a developer message may hold a {kind} block")
    return Refusal("block", 'format 4 has no tool-result block; a result is a message with the role "tool"')
