"""What the commands that run checks have in common."""

import argparse
import gc
from collections.abc import Sequence
from pathlib import Path

from harness.plans.config.settings import Settings, find_config
from harness.system import progress
from harness.system.errors import UsageError
from harness.system.files import user_path
from harness.system.paths import SUITES

# Loading only these keeps the start quick, and keeps a stranger's pytest plugin out of the verdict.
PYTEST_PLUGINS = ("pytest_asyncio.plugin", "xdist.plugin", "harness.plugin")


QUIET = "-pharness.pytest_plugin.quiet"


class _QuickExit:
    def pytest_unconfigure(self) -> None:
        """pytest is about to have the collector go twice over all that is imported."""
        gc.freeze()


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--report-dir", metavar="DIR", help="write the report here, not to reports/<run>/")
    add("--config", metavar="FILE", help="the config file (default: dsh-e2e.yaml, if there is one)")
    add("--dsh", metavar="VERSION|PATH", action="append", default=[], help="the host to test; repeatable")
    add("--engine", metavar="NAME", action="append", default=[], help="the ACP engine to test; repeatable")
    add("--no-repairs", action="store_true", help="run the host as shipped")
    add("--repeat", metavar="N", help="run each test N times, to tell flaky from broken")
    add("--json", action="store_true", help="print report.json alone on standard output")
    add("--shard", metavar="K/N", help="run only the Kth of N shares of the tests; `merge` joins their reports")


def add_workbench_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--watch", action="store_true", help="run again after each save")
    add("--headed", action="store_true", help="show the browser")
    add("--pause", action="store_true", help="keep the host alive at the first failure, and say how to step in")


def run_pytest(targets: Sequence[str], options: argparse.Namespace, extra: Sequence[str] = ()) -> int:
    """Run tests with the shared options, and give one of our four exit codes."""
    import pytest

    if config := Path(options.config) if options.config else _config_for(targets, options):
        _ = Settings(config_path=config).config  # Report a mistake in it without pytest's frame around it.
    for name in options.engine:
        from harness.drivers.acp.recipe import choose

        choose(name)  # Likewise.
    flags = [f"--dsh-host={host}" for host in options.dsh] + [f"--dsh-engine={name}" for name in options.engine]
    flags += [f"--dsh-report-dir={options.report_dir}"] if options.report_dir else []
    flags += [f"--dsh-config={config}"] if config else []
    flags += ["--dsh-no-repairs"] if options.no_repairs else []
    flags += [f"--dsh-{name}={value}" for name in ("repeat", "shard") if (value := vars(options).get(name)) is not None]
    flags += ["--dsh-headed"] if vars(options).get("headed") else []
    flags += ["--dsh-pause", "-s"] if vars(options).get("pause") else []
    flags += ["--dsh-json", QUIET] if vars(options).get("json") else []
    plugins = [f"-p{name}" for name in (*PYTEST_PLUGINS, "no:cacheprovider")]
    setup = ["-c", str(SUITES / "pytest.ini"), f"--rootdir={Path.cwd()}", "--disable-plugin-autoload", *plugins]
    code = pytest.main([*setup, *flags, *targets, *extra], plugins=[_QuickExit()])
    if code == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise UsageError("No test was selected. Check the names and the arguments after `--`.")
    return 2 if code == pytest.ExitCode.USAGE_ERROR else int(code)


def _config_for(targets: Sequence[str], options: argparse.Namespace) -> Path | None:
    """That of this folder; else the plugin's, or the nearest above the user's own tests or above this folder."""
    plugin = vars(options).get("plugin")
    paths = [Path(target.partition("::")[0]) for target in targets]
    own = [path if path.is_dir() else path.parent for path in paths if not path.is_relative_to(SUITES)]
    above = [folder for start in dict.fromkeys([*own, Path.cwd()]) for folder in _up_to_project(start)]
    plugins = [user_path(plugin)] if isinstance(plugin, str) else []
    config = find_config(*dict.fromkeys([Path(), *plugins, *above]))
    if config and config.parent != Path():
        progress.show(f"note: this folder has no config, so {config} is read")
    return config


def _up_to_project(folder: Path) -> list[Path]:
    """Outside a package or a repository, a folder stands alone."""
    line = [folder, *folder.parents]
    roots = (at for at, each in enumerate(line) if (each / "package.json").exists() or (each / ".git").exists())
    return line[: next(roots, 0) + 1]
