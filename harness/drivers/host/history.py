"""Give a home sessions that the host wrote earlier, without the plugin."""

import json
import uuid

from harness.drivers.host.home import Home
from harness.evidence.plugin_host import Baseline
from harness.session_log import write_log
from harness.session_log.header import home_folder

MANY_SESSIONS = 300
HOUR_MS = 3_600_000
HOURS_APART = 7


def store_old_session(home: Home, before: Baseline, hours_ago: int = 0) -> str:
    """Gives its id, which is new."""
    there, here = (json.dumps(root, ensure_ascii=False)[1:-1] for root in (before.root, str(home.root)))
    old_id, new_id = json.loads(before.log[0])["id"], f"session-{uuid.uuid4()}"
    header, *rows = (json.loads(line.replace(there, here).replace(old_id, new_id)) for line in before.log)
    header["createdAt"] -= hours_ago * HOUR_MS
    for row in (each for each in rows if "time" in each):
        row["time"] -= hours_ago * HOUR_MS
    write_log(home.deep / home_folder(new_id, header["cwd"]) / before.log_name, header, rows)
    return new_id


def store_many_sessions(home: Home, before: Baseline) -> None:
    """As after three months of use."""
    for number in range(MANY_SESSIONS):
        store_old_session(home, before, number * HOURS_APART)
