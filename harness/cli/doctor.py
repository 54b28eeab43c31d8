"""dsh-e2e doctor"""

import argparse
import asyncio
import contextlib
import signal
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import msgspec

from harness.checks.result import inconclusive, result_of
from harness.drivers.homes.places import ProfilePlace, find_profiles
from harness.drivers.homes.profile import UserProfile, read_profile
from harness.drivers.homes.versions import users_version
from harness.drivers.host.builds import Build
from harness.drivers.packages.pack import locate
from harness.drivers.packages.profile import packed
from harness.drivers.rig import Rig
from harness.plans.doctor import packs
from harness.plans.doctor.plan import Doctor, load_scenario
from harness.plans.doctor.telling import Findings
from harness.report.advice import Advice, Kind, doctor_summary
from harness.report.folder import RunFolder, as_json, redacted
from harness.report.model import Report, unfinished
from harness.report.phrases import listed, say
from harness.report.terminal import first_line, printable
from harness.run.case import Case
from harness.run.pool import Pool, Workbench
from harness.system import progress
from harness.system.cache import cache_dir
from harness.system.errors import Halt, Unavailable, UsageError
from harness.system.files import user_path
from harness.system.redaction import redact
from harness.system.waiting import Timeouts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("home", nargs="?", metavar="HOME|FILE", help="a DSH home (default: yours), or a file that --pack wrote")
    add("--profile", metavar="NAME", help="the profile to check, if there are several")
    add("--dsh", metavar="VERSION|PATH", help="the host to run it on (default: your version, where that can be told)")
    add("--to", metavar="VERSION|PATH", help="also say what becomes of each plugin on this host")
    add("--scenario", metavar="FILE", help="look for this scenario's failure, in place of an ordinary day")
    add("--pack", metavar="FILE", help="write the plugins' names and the settings, without secrets, for an author")
    add("--report-dir", metavar="DIR", help="write the report here, not to reports/<run>/")
    add("--no-repairs", action="store_true", help="run the host as shipped")
    add("--json", action="store_true", help="print report.json alone on standard output")
    add = parser.add_argument_group("with a file that --pack wrote").add_argument
    add("--yes", action="store_true", help="install the plugins that it lists without asking")
    add("--trust", action="store_true", help="take its settings that hold code or a path too")
    add("--plugin", metavar="PATH", action="append", default=[], help="use this copy of a plugin; repeatable")


def main(options: argparse.Namespace) -> int:
    stream = sys.stderr if options.json else sys.stdout
    progress.sink = lambda text: print(printable(text), file=stream, flush=True)
    # So that the hosts are ended, and what was found is kept.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    given = user_path(options.home) if options.home else None
    source = packs.read_pack(given) if given and given.is_file() else _chosen(find_profiles(given, options.profile))
    place = source if isinstance(source, ProfilePlace) else None
    if place and (options.yes or options.trust or options.plugin):
        raise UsageError("--yes, --trust and --plugin are for a file that --pack wrote.")
    folder = _report_folder(options, place)
    report = Report(started=_now(), versions={"dsh-e2e": [metadata.version("dsh-e2e")]})
    return asyncio.run(_run(options, source, Findings(report, folder.path, bool(place)), folder))


async def _run(
    options: argparse.Namespace, source: ProfilePlace | packs.Pack, findings: Findings, folder: RunFolder
) -> int:
    scenario = load_scenario(user_path(options.scenario)) if options.scenario else None
    sources = await _agreed(options, source) if isinstance(source, packs.Pack) else {}
    timeouts = scenario.timeouts if scenario else Timeouts()
    pool, doctor = Pool((), timeouts, repairs=not options.no_repairs, workbench=Workbench()), None
    async with contextlib.AsyncExitStack() as cleanup:
        cleanup.push_async_callback(pool.close)
        if isinstance(source, ProfilePlace):
            progress.show(say("checking", name=source.name, home=source.home))
        build = await _host(options, source, pool)
        upgrade = await pool.build(options.to) if options.to else None
        folder.create()
        try:
            if isinstance(source, ProfilePlace):
                profile = await asyncio.to_thread(read_profile, source)
            else:
                cleanup.push_async_callback((rig := Rig(build)).close)
                profile, failures = await packs.rebuild(source, sources, rig, is_trusted=options.trust)
                for failure in failures:
                    _add_halt(findings, Unavailable(failure.check, str(failure), "give it with --plugin"))
            _describe(profile, findings.report)
            await (doctor := Doctor(profile, pool, findings, scenario)).run(build, upgrade)
        except Halt as halt:
            _add_halt(findings, halt)
        except asyncio.CancelledError:
            findings.report.checks.append(
                unfinished("the run was interrupted, so this report is partial", "run it again")
            )
    report = _conclude(findings, folder, doctor)
    if options.pack and doctor:
        _write_pack(user_path(options.pack), doctor.profile, build, findings.advice)
    if options.json:
        sys.stdout.write(as_json(report))
    return report.exit_code


def _chosen(places: Sequence[ProfilePlace]) -> ProfilePlace:
    if len(places) == 1:
        return places[0]
    choices = {str(number): place for number, place in enumerate(places, 1)}
    lines = (
        say("choice", number=at, name=each.name, home=each.home, count=each.plugin_count)
        for at, each in choices.items()
    )
    listing = "\n  ".join([say("which profile"), *lines])
    if sys.stdin.isatty() and (answer := _ask(f"{listing}\n{say('type number')}")) in choices:
        return choices[answer]
    raise UsageError(f"{listing}\n{say('name profile', home=places[0].home, name=places[0].name)}")


def _ask(question: str) -> str:
    print(printable(question), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()


def _report_folder(options: argparse.Namespace, place: ProfilePlace | None) -> RunFolder:
    """Nothing may be written to the home, even if it is the working folder."""
    pack = user_path(options.pack) if options.pack else None
    given = user_path(options.report_dir) if options.report_dir else None
    for name, path in {"--pack": pack, "--report-dir": given, "the cache of dsh-e2e": cache_dir()}.items():
        if place and path and place.holds(path):
            raise UsageError(f"{path} is inside the DSH home, which is never changed. Choose another place for {name}.")
    if pack and pack.exists():
        raise UsageError(f"{pack} exists already. Choose another name for --pack.")
    return RunFolder(cache_dir() if place and place.holds(Path("reports")) else Path(), given)


async def _agreed(options: argparse.Namespace, pack: packs.Pack) -> dict[str, str]:
    """Say what would be installed, and give the source of each plugin by its name once the user has agreed."""
    own = {(await packed(path := str(locate(Path(user_path(each)))))).name: path for each in options.plugin}
    wanted = [each for each in pack.plugins if each.name not in own and each.source != "dsh"]
    from_npm = {each.name: f"{each.name}@{each.version}" for each in wanted if each.is_from_npm}
    lines = [say("pack installs", file=options.home), *(f"  {spec}" for spec in from_npm.values())] * bool(from_npm)
    lines += [say("pack own", name=name, source=path) for name, path in own.items()]
    lines += [say("pack not on npm", name=each.name) for each in wanted if not each.is_from_npm]
    if risky := [f"  {each}" for each in packs.risky_settings(pack)]:
        lines += [say("pack trusted" if options.trust else "pack left out"), *risky]
    progress.show("\n".join(lines))
    if from_npm and not (options.yes or (sys.stdin.isatty() and _ask(say("pack ask")) in ("yes", "y"))):
        raise UsageError(say("pack refused"))
    return from_npm | own


async def _host(options: argparse.Namespace, source: ProfilePlace | packs.Pack, pool: Pool) -> Build:
    """The user's own program is never run on a profile, as a launcher may lead it to the real home."""
    if options.dsh:
        wanted, why = options.dsh, "given"
    elif isinstance(source, packs.Pack):
        wanted, why = source.dsh, "pack"
    else:
        wanted, why = await users_version(source) or (None, "unknown")
    try:
        build = await pool.build(wanted)
    except (Unavailable, UsageError):
        if options.dsh or not wanted:
            raise
        build, why = await pool.build(None), "missing"
    progress.show(say(f"version {why}", version=build.name, wanted=wanted))
    return build


def _describe(profile: UserProfile, report: Report) -> None:
    for plugin in profile.plugins:
        report.ran(plugin.name, plugin.version or "?")
    replaced = [f"{each.row}.{key}" for each in profile.settings for key in each.replaced] + list(profile.variables)
    if replaced:
        progress.show(say("dummies", keys=listed(replaced)))
        report.notes.append(f"these got a dummy in the copy: {', '.join(replaced)}")
    if profile.other_apps:
        progress.show(say("other app", names=listed(profile.other_apps)))


def _add_halt(findings: Findings, halt: Halt) -> None:
    result = result_of(halt)
    if halt.blame != "host" and result.verdict == "fail":
        result = inconclusive(result.message, "run it again", "environment").named(result.id)
    kind: Kind = "host" if result.verdict == "fail" else "unseen"
    findings.add(Advice(kind=kind, result=result, error=result.message), Case("doctor"))


def _conclude(findings: Findings, folder: RunFolder, doctor: Doctor | None) -> Report:
    findings.report.finished, findings.report.host_starts = _now(), doctor.starts if doctor else 0
    folder.write(report := msgspec.convert(redacted(findings.report), Report))
    progress.show(doctor_summary(findings.advice, doctor.tables if doctor else {}, report, folder.path))
    return report


def _write_pack(path: Path, profile: UserProfile, build: Build, advice: Sequence[Advice]) -> None:
    failures = (each.result for each in advice if each.result.verdict == "fail")
    problems = [f"{each.id}: {first_line(each)} ({', '.join(each.culprits) or each.blame})" for each in failures]
    text = packs.pack_text(profile, build.version, problems)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(text)
    # Not masked, as the user must see just what is sent.
    progress.sink(f"\n{text}\n{redact(say('pack written', file=path))}")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
