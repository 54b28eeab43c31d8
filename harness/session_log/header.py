"""The first line of a log, and the place in a DSH home that it must agree with."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError, convert

from harness.session_log.findings import NotJudged, Refusal
from harness.session_log.rules.shapes import Count, explain

CURRENT_FORMAT = 4
LOG_NAME = re.compile(r"session(?:\.v([1-9]\d*))?\.jsonl(?:\.zstd)?", re.IGNORECASE)

# A log is often read on another system than the one that wrote it.
_AbsolutePath = Annotated[str, Meta(pattern=r"^([A-Za-z]:)?[\\/]")]


class Header(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    type: Literal["session"]
    version: Count
    id: str
    created_at: Count
    delegation_depth: Count
    cwd: _AbsolutePath | UnsetType = UNSET
    parent_session: str | UnsetType = UNSET
    origin: Literal["subagent"] | UnsetType = UNSET
    agent_preset: str | UnsetType = UNSET


class SeededHeader(Header, kw_only=True):
    is_seeded: bool


class Format0Header(Header, kw_only=True):
    seed_length: Count | UnsetType = UNSET


def check_header(value: Any, path: PurePath) -> SeededHeader | Format0Header:
    version = value.get("version") if type(value) is dict else None
    if type(version) is int:
        _check_version(version, path)
    try:
        header = convert(value, Format0Header) if version == 0 else convert(value, SeededHeader)
    except ValidationError as error:
        raise Refusal("header", f"the first line is not a session header: {explain(error, 'header')}") from error
    if in_home(path):
        expected = home_folder(header.id, header.cwd or None)
        # Windows and macOS ignore letter case.
        if "/".join(path.parts[-4:-1]).lower() != expected.as_posix().lower():
            raise Refusal("location", f"its id and cwd put this log in {expected.as_posix()}, not where it lies")
    return header


def _check_version(version: int, path: PurePath) -> None:
    name = LOG_NAME.fullmatch(path.name)
    # Outside a home, session.jsonl is just what somebody called the file.
    if name and (name[1] or in_home(path)) and (named := int(name[1] or 0)) != version:
        raise Refusal("version-name", f"the file's name says format {named} and its header says {version}")
    if version > CURRENT_FORMAT:
        raise Refusal("version", f"format {version} is newer than the host's format {CURRENT_FORMAT}")
    if version in (1, 2):
        raise NotJudged(
            f"it is in format {version}, and only 0, 3 and 4 are read. Export it from DSH and inspect that."
        )


def in_home(path: PurePath) -> bool:
    return len(path.parts) > 3 and path.parts[-4] == "sessions" and LOG_NAME.fullmatch(path.name) is not None


def home_folder(session_id: str, cwd: str | None) -> PurePath:
    """The folder, under a DSH home, in which the host looks for this session's log."""
    project = "_no-cwd"
    if cwd is not None:
        flat = _escape(re.sub(r"[\\/:]+", "-", cwd)).lstrip("-") or "root"
        project = f"--{flat[:251]}--"
    dots_only = session_id in (".", "..")
    return PurePath("sessions", project, "~002E" * len(session_id) if dots_only else _escape(session_id))


def _escape(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", lambda run: "~" + run[0].encode("utf-16-be").hex("~", 2).upper(), text)
