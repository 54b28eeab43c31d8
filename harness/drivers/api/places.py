"""From a place in a plugin's installed files to the line that its author wrote."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from harness.evidence.api import Use
from harness.system import cache, process, scratch
from harness.system.paths import JS

LOCATE_SECONDS = 60


class _Place(msgspec.Struct):
    file: str
    line: int
    code: str


async def in_sources(uses: Sequence[Use], installed: Path) -> list[Use]:
    """By the observer's own reading of source maps, so that a use and an error that it causes have the same place."""
    if not uses:
        return []
    folder = scratch.new_folder("places")
    frames = [{"file": str(installed / each.file), "line": each.line, "column": each.column} for each in uses]
    (question := folder / "question.json").write_text(json.dumps(frames), encoding="utf-8")
    command: process.Command = [
        cache.find_program("node"),
        JS / "locate.mjs",
        question,
        answer := folder / "answer.json",
    ]
    try:
        # It tells a plugin's files from the host's by the profile that has them.
        home = next(each for each in installed.parents if each.name == "profiles").parent
        await process.run(command, env={**os.environ, "DSH_HOME": str(home)}, timeout=LOCATE_SECONDS)
        if not answer.exists():
            return list(uses)
        places = msgspec.json.decode(answer.read_bytes(), type=list[_Place])
    finally:
        scratch.remove(folder)
    return [replace(use, file=at.file, line=at.line, code=at.code) for use, at in zip(uses, places, strict=True)]
