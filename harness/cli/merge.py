"""dsh-e2e merge"""

import argparse
from pathlib import Path

from harness.report.compare import compare
from harness.report.folder import RunFolder
from harness.report.merge import merge, read_runs
from harness.report.model import read_report
from harness.report.terminal import comparison, summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="the folder of a run, or a folder of such folders")
    add("--report-dir", metavar="DIR", help="write the report here, not to reports/<run>/")
    add("--previous", type=Path, metavar="RUN", help="say what changed since this run")


def main(options: argparse.Namespace) -> int:
    runs = read_runs([*options.runs, *map(Path, options.rest)])
    previous = read_report(options.previous) if options.previous else None
    folder = RunFolder(Path(), options.report_dir)
    folder.create()
    report = merge(runs, folder.path)
    if previous:
        compare(report, previous)
        print(comparison(report), end="\n\n")
    folder.write(report)
    print(summary(report, folder.path))
    return report.exit_code
