"""dsh-e2e explain"""

import argparse
import difflib
import re
from pathlib import Path

from harness.report import index
from harness.system.errors import UsageError
from harness.system.paths import MANUAL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a check's id such as boot.rows, a page of the manual such as scenarios, or a word such as row"
    parser.add_argument("subject", nargs="?", metavar="ID-OR-TOPIC", help=f"{about}. Without one, list the pages")


def main(options: argparse.Namespace) -> int:
    pages = {path.stem: path for path in sorted(MANUAL.glob("*.md"))}
    print(_about(options.subject, pages) if options.subject else _contents(pages))
    return 0


def _about(subject: str, pages: dict[str, Path]) -> str:
    # As it stands in a finding, or in a link between two pages.
    name = (
        subject.strip().rstrip(":").partition("#")[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".md")
    )
    if name in pages:
        return pages[name].read_text(encoding="utf-8").rstrip()
    if entries := index.explain([name]) or index.entries(name):
        return "\n\n".join(f"# {id}\n\n{entry.as_list()}" for id, entry in entries.items())
    if account := _about_word(name.lstrip("-"), pages):
        return account
    known = [*pages, *(id for family in index.families() for id in index.entries(family))]
    near = difflib.get_close_matches(name[:100], known, 3, 0.75)
    hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    raise UsageError(f"there is no check or page named {subject[:100]!r}.{hint} `dsh-e2e explain` lists the pages.")


def _about_word(word: str, pages: dict[str, Path]) -> str:
    """Its meaning in the glossary, and the sections of the manual that have it in their heading."""
    if not word:
        return ""
    whole = re.compile(rf"(?<![\w.]){re.escape(word)}s?(?![\w.])", re.IGNORECASE)
    texts = {name: path.read_text(encoding="utf-8") for name, path in pages.items()}
    terms = re.findall(r"(?m)^\| (\*\*.*?) \| (.*) \|$", texts["glossary"])
    meanings = [f"{term}: {meaning}" for term, meaning in terms if whole.search(term)]
    sections = [
        f'See "{heading}" in `dsh-e2e explain {name}`.'
        for name, text in texts.items()
        for heading in re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", text))
        if whole.search(heading)
    ]
    return "\n\n".join(filter(None, [*meanings, "\n".join(sections)]))


def _contents(pages: dict[str, Path]) -> str:
    width = max(map(len, pages))
    titles = {name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for name, path in pages.items()}
    lines = (f"  {name:{width}}  {title}" for name, title in titles.items())
    usage = "Give a check's id, as in `dsh-e2e explain boot.rows`, a word such as `partly`, or one of these pages:"
    return "\n".join([usage, "", *lines])
