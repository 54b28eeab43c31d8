"""dsh-e2e check"""

import argparse
import contextlib
from pathlib import Path

from harness.cli.shared import QUIET, add_run_options, add_workbench_options, run_pytest
from harness.drivers.packages.pack import SOURCES, examine, locate
from harness.evidence.trials import TRIALS
from harness.plans.catalogue.job import NO_CONFIG, Job
from harness.plans.catalogue.listing import each_plugin, read_list
from harness.plans.config.settings import CONFIG_NAME, Settings, find_config
from harness.system.errors import UsageError
from harness.system.files import user_path
from harness.system.paths import SUITES

ONE = SUITES / "plugin" / "test_journey.py"
MANY = SUITES / "plugin" / "catalogue.py"
# With many plugins these are about the whole run. Every other option goes on to each plugin's own check.
OF_THE_RUN = {
    "plugins",
    "list",
    "max_minutes",
    "max_disk_mb",
    "rest",
    "report_dir",
    "config",
    "dsh",
    "repeat",
    "shard",
    "json",
}
ONLY_FOR_ONE = ("pause", "upgrade_from")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "dsh-e2e check [PLUGIN ...] [options] [-- PYTEST ARGS]"
    add = parser.add_argument
    add("plugins", nargs="*", metavar="PLUGIN", help="a folder, git URL, tarball or npm spec (default: the config's)")
    add("--quick", action="store_true", help="only its life cycle: call nothing that `expect` omits")
    add(
        "--only",
        metavar="TRIAL",
        action="append",
        default=[],
        choices=TRIALS,
        type=str.lower,
        help=f"run only this trial; repeatable: {', '.join(TRIALS)}",
    )
    add(
        "--minutes",
        metavar="N",
        type=_positive,
        help="explore the plugin's code for this long, if that is longer than usual",
    )
    add("--strict", action="store_true", help="let a suspect or a difference fail too")
    add("--against", metavar="OLD", help="list what differs from this folder, git ref, tarball or npm spec")
    add("--verbose", action="store_true", help="print every stage and table")
    add("--upgrade-from", metavar="OLD", help="an older version whose sessions and settings must last")
    # For a plugin that was found among many, and whose folder may hold the others.
    add("--alone", action="store_true", help=argparse.SUPPRESS)
    add_run_options(parser)
    add_workbench_options(parser)
    add = parser.add_argument_group("many plugins, each alone; `-- -n 2` gives two workers").add_argument
    add("--list", metavar="FILE", action="append", default=[], help="a file with one plugin a line")
    add("--max-minutes", metavar="N", type=_positive, default=30, help="end a plugin's check after this (default: 30)")
    add("--max-disk-mb", metavar="N", type=_positive, default=4096, help="or when it has written this (default: 4096)")


def _positive(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < 1e9:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def main(options: argparse.Namespace) -> int:
    named = [str(locate(source) or source) for source in options.plugins]
    listed = [source for file in options.list for source in read_list(user_path(file))]
    if not (named or listed):
        options.config = _config(options)
        if not (plugin := Settings(config_path=options.config).config.plugin):
            raise UsageError(f"No plugin was named, here or as `plugin` in {CONFIG_NAME}. {SOURCES}")
        named = [plugin]
    sources = [*named, *listed]
    plugins = sources if options.alone else each_plugin(sources)
    if listed or len(plugins) > 1:
        return _check_many(plugins, options, searched=len(sources) == 1)
    # A plugin's own config wins over that of its workspace, and that over the one of the folder in which we run.
    options.config = _config(options, *plugins, *named)
    examine(plugins[0])
    flags = ["-qq", f"--dsh-plugin={plugins[0]}", *(f"--dsh-only={name}" for name in options.only)]
    flags += [f"--dsh-{name}" for name in ("quick", "strict", "verbose") if vars(options)[name]]
    flags += [f"--dsh-minutes={options.minutes}"] if options.minutes else []
    flags += [] if options.verbose else [QUIET]
    if options.quick and options.only:
        raise UsageError("--quick and --only both choose the trials. Keep one.")
    if "upgrade" in options.only and options.upgrade_from is None:
        raise UsageError("--only upgrade needs an older version. Name it with --upgrade-from.")
    if options.upgrade_from is not None:
        examine(old := str(locate(options.upgrade_from) or options.upgrade_from))
        flags.append(f"--dsh-upgrade-from={old}")
    if options.against is not None and not options.against.strip():
        raise UsageError("--against needs the old version: a folder, git ref, tarball or npm spec.")
    flags += [f"--dsh-against={options.against}"] if options.against else []
    return run_pytest([str(ONE)], options, [*flags, *options.rest])


def _config(options: argparse.Namespace, *sources: str) -> Path | None:
    return Path(options.config) if options.config else find_config(*filter(None, map(locate, sources)), Path())


def _check_many(plugins: list[str], options: argparse.Namespace, *, searched: bool) -> int:
    flags = ["--alone"] if searched else []
    if options.against and user_path(options.against).exists():
        raise UsageError(f"--against {options.against} is one plugin, and here are {len(plugins)}. Give a git ref.")
    for name, value in vars(options).items():
        flag = f"--{name.replace('_', '-')}"
        if value and name in ONLY_FOR_ONE:
            raise UsageError(f"{flag} is for one plugin, and here are {len(plugins)}. Name one, such as {plugins[0]}.")
        if value and name not in OF_THE_RUN:
            values = value if isinstance(value, list) else [value]
            flags += [flag if each is True else f"{flag}={each}" for each in values]
    job = Job(
        plugins=plugins,
        flags=flags,
        config=options.config and str(Path(options.config).absolute()),
        selection=[*options.dsh, str(options.shard)],
        most_minutes=options.max_minutes,
        most_megabytes=int(options.max_disk_mb),
        # What a whole catalogue depends on would fill the disk.
        keeps_downloads=not options.list,
    )
    options.config = options.config or NO_CONFIG
    # A worker takes one plugin at a time, so that a slow one holds up no others.
    extra = ["-qq", "-pharness.pytest_plugin.catalogue", f"--dsh-job={job.save()}", "--maxschedchunk=1"]
    # A test's name holds its plugin's folder, which pytest would otherwise spell in \u escapes.
    extra += ["-odisable_test_id_escaping_and_forfeit_all_rights_to_community_support=true"]
    return run_pytest([str(MANY)], options, [*extra, *options.rest])
