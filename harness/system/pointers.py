"""Read and change a JSON value by JSON Pointer, such as /body/tags/0. Changes give a copy."""

from collections.abc import Iterator
from typing import Any


def child(pointer: str, key: str | int) -> str:
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"


def keys_of(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def name_of(pointer: str) -> str:
    """The last key that is no index."""
    return next((key for key in reversed(keys_of(pointer)) if not key.isdecimal()), "")


def is_within(pointer: str, outer: str) -> bool:
    return f"{pointer}/".startswith(f"{outer}/")


def get(value: Any, pointer: str) -> Any:
    """None where there is nothing."""
    for key in keys_of(pointer):
        value = _item(value, key)
    return value


def put(value: Any, pointer: str, new: Any) -> Any:
    """Objects on the way are made where they are missing."""
    return _put(value, keys_of(pointer), new)


def without(value: Any, pointer: str) -> Any:
    parent, _, _ = pointer.rpartition("/")
    holder, key = get(value, parent), keys_of(pointer)[-1]
    if isinstance(holder, list):
        return put(value, parent, [item for index, item in enumerate(holder) if str(index) != key])
    if isinstance(holder, dict):
        return put(value, parent, {name: item for name, item in holder.items() if name != key})
    return value


def leaves(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that holds no other, level by level."""
    queue = [(pointer, value)]
    for place, item in queue:
        if isinstance(item, dict | list) and item:
            inner = item.items() if isinstance(item, dict) else enumerate(item)
            queue += [(child(place, key), each) for key, each in inner]
        else:
            yield place, item


def _item(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return value[int(key)] if key.isdecimal() and int(key) < len(value) else None
    return value.get(key) if isinstance(value, dict) else None


def _put(value: Any, keys: list[str], new: Any) -> Any:
    if not keys:
        return new
    inner = _put(_item(value, keys[0]), keys[1:], new)
    if isinstance(value, list) and keys[0].isdecimal():
        return [*value[: int(keys[0])], inner, *value[int(keys[0]) + 1 :]]
    return (value if isinstance(value, dict) else {}) | {keys[0]: inner}
