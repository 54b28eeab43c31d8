"""The logs of a session's sub-agents, where one log was named: a home and an unzipped export have them nearby."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.session_log.events import LoggedEvent
from harness.session_log.header import LOG_NAME, home_folder, in_home
from harness.session_log.sources import LogSource, file_source


class Family:
    """Iterates over `logs`, and then over those that `add_children` finds meanwhile."""

    def __init__(self, named: Path, logs: list[LogSource]) -> None:
        self._logs = list(logs)
        self._seen = {log.path.parent for log in logs}
        place = named.absolute()
        self._nursery: Path | None = None
        if len(logs) == 1 and logs[0].name == named.name:
            self._nursery = place.parent.parent if in_home(place) else place.parent / "subagents"

    def __iter__(self) -> Iterator[LogSource]:
        return iter(self._logs)

    def add_children(self, events: Iterable[LoggedEvent]) -> None:
        for event in events:
            if event.kind == "subagent" and event.id and self._nursery:
                folder = self._nursery / home_folder(event.id, None).name
                if folder not in self._seen and (log := _newest_log(folder)):
                    self._seen.add(folder)
                    self._logs.append(file_source(log, f"{folder.name}/{log.name}"))


def _newest_log(folder: Path) -> Path | None:
    try:
        logs = [(int(name[1] or 0), path) for path in folder.iterdir() if (name := LOG_NAME.fullmatch(path.name))]
    except OSError:
        return None
    return max(logs)[1] if logs else None
