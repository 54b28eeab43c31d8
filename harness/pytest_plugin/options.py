"""The pytest options, and the objects that hooks and fixtures share."""

import argparse
from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from harness.plans.config.settings import Settings
    from harness.run.case import Case

SETTINGS = pytest.StashKey["Settings"]()
CASE = pytest.StashKey["Case"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("dsh-e2e").addoption
    add("--dsh-report-dir", metavar="DIR", help="write the report here, not to reports/<run>/")
    add("--dsh-config", metavar="FILE", help="the config file (default: dsh-e2e.yaml, if there is one)")
    add("--dsh-host", metavar="VERSION|PATH", action="append", default=[], help="the host to test; repeatable")
    add("--dsh-engine", metavar="NAME", action="append", default=[], help="the ACP engine to test; repeatable")
    add("--dsh-plugin", metavar="PLUGIN", help="the plugin to test, in place of the config's")
    add("--dsh-quick", action="store_true", help="check only the plugin's life cycle, with no made-up calls")
    add("--dsh-only", metavar="TRIAL", action="append", default=[], help="run only this trial of the check; repeatable")
    add("--dsh-minutes", metavar="N", type=float, default=0, help="explore the plugin's code for this long")
    add("--dsh-strict", action="store_true", help="let a suspect or a difference fail too")
    add("--dsh-against", metavar="OLD", help="list what the plugin does differently from this version")
    add("--dsh-verbose", action="store_true", help="print every stage and table")
    add("--dsh-json", action="store_true", help="print report.json alone on standard output")
    add("--dsh-upgrade-from", metavar="OLD", help="an older version whose sessions and settings must go on working")
    add("--dsh-no-repairs", action="store_true", help="run the host as shipped")
    add("--dsh-headed", action="store_true", help="show the browser")
    add("--dsh-pause", action="store_true", help="keep the host alive at the first failure, and say how to step in")
    add("--dsh-round", metavar="FOLDER", help=argparse.SUPPRESS)
    add("--dsh-update-expected", action="store_true", help="record the presets' tool lists as the expected ones")


def settings_of(config: pytest.Config) -> "Settings":
    if SETTINGS not in config.stash:
        from harness.plans.config.settings import Settings, find_config
        from harness.system.files import user_path

        here, option = config.invocation_params.dir, config.option
        plugin = option.dsh_plugin
        if plugin and (path := here / user_path(plugin)).exists():
            plugin = str(path.resolve())
        config.stash[SETTINGS] = Settings(
            config_path=here / option.dsh_config if option.dsh_config else find_config(here, config.rootpath),
            plugin=plugin,
            hosts=tuple(dict.fromkeys(option.dsh_host)),
            engines=tuple(dict.fromkeys(option.dsh_engine)),
            repairs=not option.dsh_no_repairs,
            quick=option.dsh_quick,
            only=tuple(option.dsh_only),
            minutes=option.dsh_minutes,
            strict=option.dsh_strict,
            upgrade_from=option.dsh_upgrade_from,
            against=option.dsh_against,
            update_expected=option.dsh_update_expected,
            headed=option.dsh_headed,
            pause=option.dsh_pause,
            round_folder=option.dsh_round,
        )
    return config.stash[SETTINGS]


def is_ours(item: pytest.Item) -> bool:
    """Other tests, even those marked e2e, are left alone."""
    return "dsh_case" in getattr(item, "fixturenames", ())


def case_of(item: pytest.Item) -> "Case":
    if CASE not in item.stash:
        from harness.pytest_plugin.naming import test_name
        from harness.run.case import Case

        item.stash[CASE] = Case(test_name(item))
    return item.stash[CASE]


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    if config.option.dsh_pause and (config.option.capture != "no" or getattr(config.option, "numprocesses", None)):
        raise pytest.UsageError("--dsh-pause reads the keyboard. Run it with -s, and without -n.")
    return (yield)
