"""Blame for a test written in Python: call it once more, with a plugin that does nothing in the place of its own."""

import inspect
from typing import Any

import msgspec
import pytest

from harness.checks.result import Result, failed, result_of
from harness.report.model import Entry
from harness.run.blame import Facts, blame, is_open
from harness.run.case import OWN, Case, CheckFailed
from harness.run.control import has_frame_of, has_other_engine
from harness.run.dsh import hosts_of
from harness.run.pool import Starter
from harness.system.errors import Halt

REPLACED = ("dsh", "dsh_bare", "dsh_page", "dsh_start", "dsh_case")


def blame_failures(item: pytest.Item, case: Case) -> None:
    """The runner has done this for a plan."""
    start = getattr(item, "funcargs", {}).get("dsh_start")
    if not (isinstance(item, pytest.Function) and isinstance(start, Starter)) or any(
        rig.planned for rig in hosts_of(case)
    ):
        return
    if case.rigs:
        start.loop.run_until_complete(start.pause_at(case.problems[0], case.rigs[-1]))
    rig = next((rig for rig in case.rigs if rig.profile.plugins), None)
    if not (rig and (plugin := start.under_test(rig.profile))):
        return
    without = rig.profile.without(plugin)
    control = None
    for at, entry in enumerate(case.report.checks):
        if entry.known or not is_open(entry):
            continue
        is_named = has_frame_of(case.plugin or plugin, entry)
        if not is_named and control is None and _can_be_called_again(item):
            control = start.loop.run_until_complete(_call_again(item, start, case, plugin))
        facts = Facts(control is not None and without.bare, is_named, control, has_other_engine(rig))
        blamed = blame(entry, facts)
        # The test has ended at this result, so noise cannot be excused any more.
        case.report.checks[at] = entry if blamed.ok else _with_blame(entry, blamed)


def _with_blame(entry: Entry, blamed: Result) -> Entry:
    return msgspec.structs.replace(entry, message=blamed.message, blame=blamed.blame)


def _can_be_called_again(item: pytest.Function) -> bool:
    """A fixture of the user's that holds a host would bring the plugin into the control."""

    def holds_a_host(name: str) -> bool:
        definitions = item._fixtureinfo.name2fixturedefs.get(name, ())
        inner = (each for definition in definitions for each in definition.argnames if each != name)
        return name == "dsh_start" or any(map(holds_a_host, inner))

    others = (name for name in item._fixtureinfo.argnames if name not in REPLACED)
    return inspect.iscoroutinefunction(item.obj) and not any(map(holds_a_host, others))


async def _call_again(item: pytest.Function, subject: Starter, case: Case, plugin: str) -> list[Result]:
    own = Case(case.test)
    start = subject.control(own, plugin)
    try:
        arguments: dict[str, Any] = {name: item.funcargs[name] for name in item._fixtureinfo.argnames}
        made: dict[str, Any] = {"dsh_start": start, "dsh_case": own}
        if arguments.keys() & {"dsh", "dsh_page"}:
            made["dsh"] = await start(start.subject, shared=True)
        if "dsh_page" in arguments:
            made["dsh_page"] = await made["dsh"].page()
        if "dsh_bare" in arguments:
            made["dsh_bare"] = await start()
        await item.obj(**arguments | {name: made[name] for name in arguments.keys() & made})
        for rig in hosts_of(own):
            rig.audit()
    except CheckFailed:
        pass
    except Halt as halt:
        own.record(result_of(halt))
    except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
        own.record(failed(f"{type(error).__name__}: {error}").showing("unmet").named(OWN))
    finally:
        await start.close()
        for rig in hosts_of(own):
            rig.tidy()
    return list(own.report.checks)
