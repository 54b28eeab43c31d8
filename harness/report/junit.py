"""The report as JUnit XML: one test case for each test."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.report.model import WORST_FIRST, Entry, Report
from harness.report.terminal import describe, first_line, printable

# CI pages count a skipped test as fine, which an inconclusive one is not. pytest too writes an xfail as skipped.
OUTCOMES = {"fail": "failure", "inconclusive": "error", "known": "skipped"}


def as_junit(report: Report) -> str:
    tests: dict[str, list[Entry]] = {}
    for entry in report.checks:
        tests.setdefault(entry.test or entry.id, []).append(entry)
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="dsh-e2e", timestamp=report.started, tests=str(len(tests)))
    worst = Counter(_add_case(suite, test, entries, report.seconds.get(test, 0)) for test, entries in tests.items())
    suite.attrib.update(failures=str(worst["fail"]), errors=str(worst["inconclusive"]), skipped=str(worst["known"]))
    suite.set("time", f"{sum(report.seconds.values()):.3f}")
    indent(root)
    # XML 1.0 has no way to write control characters or the last two of the first plane.
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(tostring(root, encoding="unicode")))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _add_case(suite: Element, test: str, entries: list[Entry], seconds: float) -> str:
    file, _, name = test.partition("::")
    case = SubElement(suite, "testcase", classname=file, name=name or file, time=f"{seconds:.3f}")
    worst = min(entries, key=lambda entry: WORST_FIRST.index(entry.state))
    if not worst.ok:
        outcome = SubElement(case, OUTCOMES[worst.state], type=worst.id, message=first_line(worst))
        lines = [describe(entry) for entry in entries if not entry.ok]
        outcome.text = "\n".join(lines + ([f"again: {worst.again}"] if worst.again else []))
    return worst.state
