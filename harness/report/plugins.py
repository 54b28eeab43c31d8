"""Where each plugin works: the table of plugin by host, and the badges."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from harness.report.model import Entry, Report
from harness.report.tables import Table, oldest_first
from harness.report.variants import untagged

BY_HOST = "plugins by host"
# The tests of `check`: that of one plugin, and that of each among many.
CHECK_TEST = re.compile(r"plugin/(?:test_journey\.py::test_journey|catalogue\.py::test_alone\[(.*)\])", re.DOTALL)
# A merged report may come from elsewhere, and a badge's name is a path.
SAFE_NAME = re.compile(r"(@[\w~-][\w.~-]{0,200}/)?[\w~-][\w.~-]{0,200}", re.ASCII)
BADGES = {"FAIL": ("fails on", "red"), "inconclusive": ("inconclusive on", "lightgrey"), "pass": ("passes on", "green")}

# (package, how it was named to us) -> host -> its results
Results = dict[tuple[str, str], dict[str, list[Entry]]]


def _results(report: Report) -> Results:
    checks = [
        (found[1] or "", entry) for entry in report.checks if (found := CHECK_TEST.fullmatch(untagged(entry.test)))
    ]
    packages: dict[str, set[str]] = defaultdict(set)
    for source, entry in checks:
        packages[source].update(filter(None, [entry.plugin]))
    results: Results = defaultdict(lambda: defaultdict(list))
    for source, entry in checks:
        # A check that ended before the plugin was packed does not know its name.
        only = next(iter(packages[source])) if len(packages[source]) == 1 else ""
        results[entry.plugin or only, source][entry.host_name].append(entry)
    return results


def _verdict(entries: Sequence[Entry]) -> tuple[str, str]:
    """With the check that decides it. A fault of the host or the machine says nothing against the plugin."""
    problems = [entry for entry in entries if entry.state in ("fail", "inconclusive")]
    for entry in problems:
        if entry.state == "fail" and entry.blame not in ("host", "environment"):
            return "FAIL", entry.id
    return ("inconclusive", problems[0].id) if problems else ("pass", "")


def by_host(report: Report) -> Table:
    results = _results(report)
    hosts = oldest_first(host for of_plugin in results.values() for host in of_plugin)
    if len(hosts) < 2 and len(results) < 2:
        return []
    alike = Counter(package for package, _ in results)
    rows = []
    for (package, source), of_plugin in results.items():
        name = f"{package} ({source})" if package and alike[package] > 1 else package or source
        rows.append(
            [name, *(" ".join(_verdict(of_plugin[host])).strip() if host in of_plugin else "-" for host in hosts)]
        )
    return [["", *(f"{host} (untested)" if host in report.untested else host for host in hosts)], *sorted(rows)]


def badges(report: Report) -> Iterator[tuple[str, str]]:
    """Each package's name, and its file for https://shields.io/badges/endpoint-badge."""
    packages: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for (package, _), of_plugin in _results(report).items():
        for host, entries in of_plugin.items():
            packages[package][host] += entries
    for package in filter(SAFE_NAME.fullmatch, packages):
        verdicts = {host: _verdict(entries)[0] for host, entries in packages[package].items()}
        seen = [verdict for verdict in BADGES if verdict in verdicts.values()]
        parts = [
            f"{BADGES[verdict][0]} {', '.join(oldest_first(host for host in verdicts if verdicts[host] == verdict))}"
            for verdict in reversed(seen)
        ]
        colour = "yellow" if {"pass", "FAIL"} <= set(seen) else BADGES[seen[0]][1]
        badge = {"schemaVersion": 1, "label": "dsh-e2e", "message": "; ".join(parts), "color": colour}
        yield package, json.dumps(badge) + "\n"
