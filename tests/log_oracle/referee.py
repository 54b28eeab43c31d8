"""Put a log in a running host's home, and ask both the host and our judge about it."""

import itertools
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

from harness.drivers.host.client import EXPORT_ROUTE
from harness.drivers.rig import Rig
from harness.session_log.findings import NotJudged
from harness.session_log.judgement import judge
from harness.system.errors import RpcError
from tests.log_oracle.damage import Case

# The host caches a log by its size and times, which two cases in a row might share.
_clock = itertools.count(1_000_000_000)


@dataclass(frozen=True)
class Comparison:
    """Why the host refuses a damaged log and why we say that it will. An empty reason means that the log opens."""

    damage: str
    host: str
    ours: str

    @property
    def agreed(self) -> bool:
        return bool(self.host) == bool(self.ours)


async def compare(rig: Rig, cases: Iterable[Case]) -> list[Comparison]:
    """A log on which the two disagree is kept among the rig's evidence."""
    comparisons = []
    for number, case in enumerate(cases, 1):
        path = rig.home.deep / case.place
        path.parent.mkdir(parents=True)
        try:
            path.write_bytes(case.stored)
            os.utime(path, (next(_clock),) * 2)
            try:
                ours = str(judge(path).refusal or "")
            except NotJudged as error:
                ours = f"not judged: {error}"
            name = f"case-{number}.{path.name}"
            comparison = Comparison(f"{name}: {'; '.join(case.damage)}", await host_refusal(rig, case.session_id), ours)
        finally:
            shutil.rmtree(path.parent)
        if not comparison.agreed:
            (rig.store.folder / name).write_bytes(case.stored)
        comparisons.append(comparison)
    return comparisons


async def host_refusal(rig: Rig, session_id: str) -> str:
    """Why the host does not both load and export a cold session, or "" if it does. Neither resumes it."""
    request = {"address": {"kind": "session", "sessionId": session_id}, "throughSeq": -1}
    try:
        await rig.rpc("session/page", {"request": request})
    except RpcError as error:
        # A subagent's history is for its parent to ask for, which the host says only once it has loaded the log.
        if error.code != "session/agent-busy":
            return error.reason
    status = (await rig.request("HEAD", EXPORT_ROUTE, params={"sessionId": session_id})).status_code
    return "" if status == 200 else f"the export gave {status}"
