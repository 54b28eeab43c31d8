"""Read the manual's examples, and do what they tell a reader to do."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
CLONE = re.compile(r"^(\.\./)?dsh-e2e\b")
# Times, the names of runs, ports, and how many calls and checks were made differ from run to run.
VARYING = re.compile(r"[\d.]+(?= ?s\b| (calls|turns|passed))|\d{8}-\d{6}-\w{4}|(?<=127\.0\.0\.1:)\d+")
# Trials run side by side, so their lines come in any order.
OF_A_TRIAL = re.compile(r"  [✓✗?] |    \w+ found ")


class Block(NamedTuple):
    """`name` is the last code span in the prose before it, which names the file that is saved or edited."""

    language: str
    text: str
    name: str


def blocks(page):
    return _blocks_in(page.read_text(encoding="utf-8"))


def opening_example(page):
    """What a page has the reader save and type before its first section, without the commands that show no output."""
    introduction = page.read_text(encoding="utf-8").partition("\n## ")[0]
    return [block for block in _blocks_in(introduction) if block.language != "sh"]


def _blocks_in(text):
    parts = re.split(r"(?ms)^```(\w*)\n(.*?)^```$", text)
    found = zip(parts[:-1:3], parts[1::3], parts[2::3], strict=True)
    return [Block(language, code, ["", *re.findall(r"`([^`]+)`", prose)][-1]) for prose, language, code in found]


def commands(block):
    """Each command of a block, as its words and the lines of output that are shown for it."""
    if block.language == "sh":
        return [(words, []) for line in block.text.splitlines() if (words := shlex.split(line, comments=True))]
    parts = re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:] if block.language == "console" else []
    return [(shlex.split(command, comments=True), shown) for command, *shown in map(str.splitlines, parts)]


def not_printed(shown, output):
    """The shown lines that the output lacks, or has in another order. `…` stands for any text."""
    printed = [_comparable(line) for line in output.splitlines()]
    in_order = iter(printed)

    def is_printed(line):
        pattern = ".*".join(map(re.escape, _comparable(line).split("…")))
        return any(re.fullmatch(pattern, each) for each in (printed if OF_A_TRIAL.match(line) else in_order))

    return [line for line in shown if line.strip() not in ("", "…") and not is_printed(line)]


def _comparable(line):
    return " ".join(VARYING.sub("N", line.replace("\\", "/")).split())


class Reader:
    """Starts in a folder that holds the clone. `runs` are those of dsh-e2e so far."""

    def __init__(self, run_cli, folder):
        self.folder = folder
        self.runs = []
        self._run_cli = run_cli

    @property
    def exit_codes(self):
        return [run.code for run in self.runs]

    def follow(self, steps):
        for block in steps:
            file = self.folder / block.name
            if block.language in ("yaml", "python"):
                file.parent.mkdir(exist_ok=True)
                file.write_text(block.text, encoding="utf-8")
            elif block.language == "diff":
                _apply(block.text, file)
            else:
                assert commands(block), f"a reader cannot follow {block}"
            for words, shown in commands(block):
                self._type(words, shown)

    def _type(self, words, shown):
        program, *arguments = words[0], *(CLONE.sub(lambda _: ROOT.as_posix(), word) for word in words[1:])
        match program, arguments:
            case "cp", ["-r", source, target]:
                ignored = shutil.ignore_patterns("node_modules", "reports")
                shutil.copytree(self.folder / source, self.folder / target, ignore=ignored)
            case "cd", [target]:
                self.folder /= target
            case "python", _:
                subprocess.run([sys.executable, *arguments], cwd=self.folder, check=True)
            case "dsh-e2e", _:
                self.runs.append(run := self._run_cli(*arguments, cwd=self.folder))
                assert not_printed(shown, run.output) == [], run.output
            case _:
                pytest.fail(f"this test cannot run {program}")


def _apply(diff, file):
    old, new = ("\n".join(line[1:] for line in diff.splitlines() if line[0] == sign) for sign in "-+")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")
