"""The kinds of value that the keys of several steps take."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, ValidationInfo, model_validator

from harness.system.documents import Section
from harness.system.files import user_path
from harness.system.matching import TextMatch, compiled
from harness.system.paths import FIXTURES
from harness.system.placeholders import fill
from harness.system.spelling import suggest


def _on_the_host(path: str) -> str:
    if not path.startswith("/") or path.startswith("//") or not path.isprintable():
        raise ValueError(f"{path!r} must be a path on the host that starts with one '/', such as /my-plugin/status")
    return path


def _fits_a_header(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("a header holds one line of ASCII only. Percent-encode other characters.")
    return text.strip()


def one_of(*words: str) -> BeforeValidator:
    """Takes a word of a Literal in any letter case, and names the nearest for a wrong one."""

    def read(value: Any) -> str:
        if (word := str(value).strip().lower()) not in words:
            raise ValueError(f"unknown word {value!r}. {suggest(word, words)}")
        return word

    return BeforeValidator(read)


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("write some text here")
    return text


def in_fixtures(path: Any) -> Any:
    return fill(path, {"fixtures": str(FIXTURES)})


def _locate_plugin(source: str, info: ValidationInfo) -> str:
    """A folder or tarball is relative to the file that names it. Anything else is an npm spec."""
    folder: Path = info.context["folder"] if info.context else Path()
    path = folder / user_path(source.replace("\\", "/"))
    if path.exists():
        return str(path.resolve())
    if source.startswith((".", "/", "~")) or "\\" in source or (source.endswith(".tgz") and "://" not in source):
        raise ValueError(f"{path} does not exist. Give a folder or tarball relative to this file, or an npm spec.")
    return source


Name = Annotated[str, Field(min_length=1)]
HostPath = Annotated[str, AfterValidator(_on_the_host)]
Headers = dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Annotated[str, AfterValidator(_fits_a_header)]]
Arguments = dict[str, JsonValue]
Text = Annotated[str, AfterValidator(_not_blank)]
Texts = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]
Language = Annotated[Literal["en", "zh"], one_of("en", "zh")]
Party = Annotated[Literal["host", "engine"], one_of("host", "engine")]
PluginSource = Annotated[Name, AfterValidator(_locate_plugin)]
Source = Annotated[PluginSource, BeforeValidator(in_fixtures)]


def _pattern(pattern: str) -> str:
    if re.fullmatch(r"/.+/[gimsu]*", pattern):
        raise ValueError(
            "write the pattern without slashes around it, and (?i) for a flag. To match a slash, write [/]."
        )
    return compiled(pattern).pattern


Pattern = Annotated[Name, AfterValidator(_pattern)]


class WithText(Section):
    """The keys that say what a text must be like. All that are given must hold."""

    contains: str = ""
    """The text must contain this."""
    equals: str | None = None
    """The text must be exactly this."""
    regex: Pattern | None = None
    """The text must have a match of this regular expression, in Python's syntax and of up to 1,000 characters.

    Use `^` and `$` to match all of it.
    """

    def wanted(self, filled: Callable[[Any], Any]) -> TextMatch:
        """In the pattern, a placeholder stands for its value as it is, even if that is a Windows path."""
        contains, equals = str(filled(self.contains)), None if self.equals is None else str(filled(self.equals))
        return TextMatch(contains, equals, self.regex and filled_pattern(self.regex, filled))

    @model_validator(mode="before")
    @classmethod
    def _text_is_there(cls, data: Any) -> Any:
        """Counted as absent, `contains: #fff` would pass whatever comes back."""
        refuse_empty(data, *WithText.model_fields)
        return data


def refuse_empty(data: Any, *keys: str) -> None:
    for key in keys if isinstance(data, dict) else ():
        if data.get(key, "") is None:
            raise ValueError(f"`{key}` has no text. Put a text that starts with # in quotes, or remove the key.")


def filled_pattern(pattern: str, filled: Callable[[Any], Any]) -> str:
    return re.sub(r"\$\{[\w.]+\}", lambda placeholder: re.escape(str(filled(placeholder[0]))), pattern)


class NotEmpty(Section):
    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not any(getattr(self, name) for name in self.model_fields_set):
            raise ValueError(f"this checks nothing. Give a value for one of: {', '.join(type(self).model_fields)}")
        return self


def has_one_group(pattern: str) -> str:
    if compiled(pattern).groups != 1:
        raise ValueError(r"the pattern needs one group in brackets, such as 'task (\S+)'")
    return pattern
