"""dsh-e2e attach"""

import argparse
import asyncio
import re
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import msgspec

from harness.checks import attached, boot
from harness.checks.result import result_of
from harness.cli.shared import add_run_options
from harness.drivers.host.builds import known_builds
from harness.drivers.host.server import row_states
from harness.drivers.ui import survey
from harness.drivers.ui.attached import AttachedPage, attach
from harness.report.folder import RunFolder, redacted
from harness.report.model import Report
from harness.report.terminal import summary
from harness.run.case import Case
from harness.system.errors import Halt, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cdp", metavar="URL", default="http://127.0.0.1:9223", help="default: %(default)s")
    add_run_options(parser)


def main(options: argparse.Namespace) -> int:
    address = re.fullmatch(
        r"(?:(https?)://)?([\w.-]+|\[[\da-f:]+\]):(\d{1,5})/?", options.cdp.strip().lower(), re.ASCII
    )
    if not address or int(address[3]) > 65535:
        raise UsageError(f"--cdp {options.cdp}: give the debugging port's address, such as http://127.0.0.1:9223.")
    folder, case = RunFolder(Path(), options.report_dir), Case("attach")
    folder.create()
    case.report.started = datetime.now(UTC).isoformat(timespec="seconds")
    case.ran("dsh-e2e", metadata.version("dsh-e2e"))
    if options.dsh or options.engine or options.config:
        case.note("attach looks at the DSH that is running, so --dsh, --engine and --config change nothing")
    asyncio.run(_look(f"{address[1] or 'http'}://{address[2]}:{address[3]}", case))
    case.report.finished = datetime.now(UTC).isoformat(timespec="seconds")
    report = msgspec.convert(redacted(case.report), Report)
    folder.write(report)
    print(summary(report, folder.path))
    return report.exit_code


async def _look(cdp: str, case: Case) -> None:
    try:
        async with attach(cdp) as page:
            for part in (_plugins, _presets, _sessions):
                try:
                    await part(page, case)
                except Halt as halt:
                    case.record(result_of(halt))
    except Halt as halt:
        case.record(result_of(halt))


async def _plugins(page: AttachedPage, case: Case) -> None:
    rows = row_states(await page.rpc("pluginInventory/list"), log=[])
    for row in rows:
        if not row.module.startswith(("@deepseek-ai/", "cordis:")) or (row.enabled and row.phase != "active"):
            case.cell("Plugins", row.id, "module", row.module)
            case.cell("Plugins", row.id, "state", (row.phase or "not imported") if row.enabled else "disabled")
    case.record(boot.rows_active(rows, ignoring={row for facts in known_builds().values() for row in facts.dead_rows}))


async def _presets(page: AttachedPage, case: Case) -> None:
    presets = await survey.presets(page)
    for preset in presets:
        case.cell("Presets", preset.id, "state", "broken" if preset.broken else "ok")
    case.record(attached.presets_sound(presets))


async def _sessions(page: AttachedPage, case: Case) -> None:
    for session in await survey.sessions(page):
        export = await survey.export_status(page, session)
        values = (session.get("projections") or {}).get("values", {})
        case.cell("Sessions", export.session, "preset", values.get("agentPreset") or "unknown")
        case.cell("Sessions", export.session, "state", "live" if session.get("agentAvailable") else "cold")
        case.cell("Sessions", export.session, "export", str(export.status))
        case.record(attached.exports(export))
