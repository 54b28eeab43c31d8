"""The commits that an author gives the workspace's repository."""

import json
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidatorFunctionWrapHandler, WrapValidator

from harness.system.documents import Section
from harness.system.fields import Files
from harness.system.placeholders import fill

MOST_COMMITS = 200


class Commit(Section):
    """One commit on the branch `main`."""

    message: Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
    """The commit has this message."""
    files: Files = Field(default_factory=dict)
    """Each path gets this content, which is written as JSON unless it is text. A path with none is deleted."""

    def filled(self, placeholders: Mapping[str, Any]) -> tuple[str, dict[str, str | None]]:
        return self.message.rstrip(), {name: _text(content) for name, content in fill(self.files, placeholders).items()}


def _text(content: Any) -> str | None:
    return content if isinstance(content, str | None) else json.dumps(content, ensure_ascii=False, indent=2)


def _can_be_made(commits: Sequence[Commit]) -> Sequence[Commit]:
    if len(commits) > MOST_COMMITS:
        raise ValueError(f"there are more than the limit of {MOST_COMMITS} commits")
    files: set[str] = set()
    for commit in commits:
        deleted = {name for name, content in commit.files.items() if content is None}
        if absent := deleted - files:
            raise ValueError(f"no earlier commit has {min(absent)!r} to delete. For an empty file, write ''.")
        files = (files | commit.files.keys()) - deleted
        for path in map(PurePosixPath, sorted(files)):
            if ".git" in (part.lower() for part in path.parts):
                raise ValueError(f"git cannot hold the path {str(path)!r}. Choose one without .git.")
            if both := files.intersection(map(str, path.parents)):
                raise ValueError(f"{min(both)!r} is both a file and a folder. Rename one.")
    return commits


def _read_history(value: Any, read: ValidatorFunctionWrapHandler) -> Any:
    if not isinstance(value, bool | list):
        raise ValueError("write true for a sample history, or a list of commits such as [{message: Start}]")
    return value if isinstance(value, bool) else read_commits(value)


def read_commits(written: Sequence[Any]) -> Sequence[Commit]:
    return _can_be_made(TypeAdapter(list[Commit]).validate_python(written))


History = Annotated[bool | list[Commit], WrapValidator(_read_history)]
