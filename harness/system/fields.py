"""Kinds of value that several of our YAML formats have."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from harness.system.documents import RelativePath


def _as_variable(value: Any) -> Any:
    if isinstance(value, str) and "\0" in value:
        raise ValueError("a variable cannot hold a NUL. Put a text with \\0 in single quotes.")
    return str(value).lower() if isinstance(value, bool) else value


Files = dict[RelativePath, Any]
Environment = dict[Annotated[str, Field(pattern=r"^[^=\x00]+$")], Annotated[str, BeforeValidator(_as_variable)]]
Seconds = Annotated[float, Field(gt=0, le=86400)]
