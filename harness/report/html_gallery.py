"""The part of the HTML report that shows each plugin's screens, with a caption under each picture."""

import base64
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from harness.evidence.screen import JOURNAL, USUAL_WIDTH, Visit
from harness.report.evidence import stored_file
from harness.report.markup import Content, fold, tag
from harness.report.model import Report

MOST_BYTES = 12 << 20
MOST_UNFOLDED = 12
LANGUAGES = {"en": "English", "zh": "Chinese"}


@dataclass(frozen=True)
class _Shot:
    """`name` is that of its file among the evidence. It is `telling` if it shows something of the plugin's."""

    name: str
    screen: str
    about: str
    theme: str
    is_telling: bool
    is_named_by_failure: bool


class Gallery:
    """`names` are those of the pictures that it holds, which the rest of the report need not hold again."""

    def __init__(self, report: Report, folder: Path) -> None:
        self._shots: dict[str, list[_Shot]] = {}
        self._files: dict[str, Path] = {}
        journals = {name for entry in report.checks for name in entry.evidence if name.endswith(f"/{JOURNAL}.jsonl")}
        for journal in sorted(journals):
            failures = "\n".join(entry.message for entry in report.checks if not entry.ok and journal in entry.evidence)
            for visit in _visits(stored_file(folder, journal)):
                shots = _shots_of(visit, journal.rpartition("/")[0], failures)
                self._shots.setdefault(visit.plugin, []).extend(shots)
        room = MOST_BYTES
        for shot in sorted((each for shots in self._shots.values() for each in shots), key=_rank):
            if (path := stored_file(folder, shot.name)) and (room := room - path.stat().st_size) >= 0:
                self._files[shot.name] = path

    @property
    def names(self) -> set[str]:
        return set(self._files)

    def sections(self) -> Iterator[Content]:
        for plugin, shots in self._shots.items():
            held = [shot for shot in shots if shot.name in self._files]
            best = sorted(held, key=_rank)[:MOST_UNFOLDED]
            first = [shot for shot in held if shot in best and (shot.is_telling or not best[0].is_telling)]
            first.sort(key=lambda shot: not shot.is_named_by_failure)
            rest = [shot for shot in held if shot not in first]
            more = fold(f"{len(rest)} more pictures", self._grid(rest)) if rest else ""
            if held:
                yield tag("section", tag("h2", f"The screens of {plugin}"), self._grid(first), more)

    def _grid(self, shots: list[_Shot]) -> Content:
        return tag("div.gallery", map(self._figure, shots))

    def _figure(self, shot: _Shot) -> Content:
        data = base64.b64encode(self._files[shot.name].read_bytes()).decode()
        picture = tag("img", alt=f"{shot.screen}: {shot.about}", src=f"data:image/jpeg;base64,{data}")
        badge = tag("span.badge.fail", "fail") if shot.is_named_by_failure else ""
        caption = tag("figcaption", badge, tag("code", shot.screen), tag("span.quiet", shot.about))
        # With the focus it is shown large, which needs no script.
        return tag("figure", picture, caption, tabindex="0")


def _visits(journal: Path | None) -> Iterator[Visit]:
    for line in journal.read_bytes().splitlines() if journal else ():
        # A report may come from elsewhere, or from a run that was stopped in the middle of a line.
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            yield msgspec.json.decode(line, type=Visit)


def _shots_of(visit: Visit, folder: str, failures: str) -> Iterator[_Shot]:
    for uses, moment in enumerate(visit.moments):
        for theme, file in sorted(moment.pictures.items(), reverse=True):
            facts = [
                LANGUAGES.get(visit.language, visit.language),
                theme,
                f"{visit.width} pixels wide" * (visit.width != USUAL_WIDTH),
                f"after {visit.uses[uses - 1].action}" if uses else visit.when,
                visit.world,
            ]
            about, is_telling = ", ".join(filter(None, facts)), bool(visit.drawn or visit.subject)
            yield _Shot(f"{folder}/{file}", visit.screen, about, theme, is_telling, f"picture: {file}" in failures)


def _rank(shot: _Shot) -> tuple[bool, bool, bool]:
    return not shot.is_named_by_failure, not shot.is_telling, shot.theme != "light"
