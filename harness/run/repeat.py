"""Save a failure as a scenario that holds only the steps that matter."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.checks.result import Result
from harness.run.hosts import Hosts
from harness.run.plan import Stage
from harness.run.play import Finding, Play, steps_up_to
from harness.system.errors import Halt
from harness.system.redaction import redact_values
from harness.system.yaml_writer import dump

VERSION = 1
# Each costs a boot.
MOST_TRIES = 3


class Cutter:
    def __init__(self, hosts: Hosts, play: Play, *, tries: bool) -> None:
        self._hosts = hosts
        self._play = play
        self._tries_left = MOST_TRIES if tries else 0

    async def stages_for(self, finding: Finding) -> list[Stage]:
        """The earlier stages that the failure needs. One that changed something is left out only after a try."""
        needed, whole = (self._play.leading_to(finding, only_needed=choice) for choice in (True, False))
        if needed == whole or not self._tries_left:
            return whole
        self._tries_left -= 1
        stage = Stage(finding.stage.title, steps_up_to(finding, needed))
        try:
            async with self._hosts.apart() as again:
                await again.take(stage)
        except Halt:
            return whole
        problems = [each.result.id for each in again.findings if not each.result.ok]
        return needed if finding.result.id in problems else whole


def save(folder: Path, result: Result, title: str, host_keys: Mapping[str, Any], steps: Sequence[object]) -> str:
    """Write it into the evidence, and give its name there."""
    taken = {path.name for path in folder.iterdir() if (path / "scenario.yaml").exists()}
    name = next(name for number in range(1, 999) if (name := f"{result.id}-{number}".removesuffix("-1")) not in taken)
    (folder / name).mkdir(exist_ok=True)
    comment = f"The last step fails with\n{result.id}: {result.message.splitlines()[0]}"
    text = dump(redact_values({"dsh-scenario": VERSION, "title": title, **host_keys, "steps": steps}), comment)
    (folder / name / "scenario.yaml").write_text(text, encoding="utf-8", errors="replace")
    return f"{name}/scenario.yaml"
