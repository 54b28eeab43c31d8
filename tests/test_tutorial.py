"""The tutorial works as written, and the READMEs show the same commands and output."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"
CLONE = re.compile(r"^(\.\./)?dsh-e2e\b")


def blocks(page):
    """Each fenced block, as its language, its text, and the last `name` in the prose before it."""
    found = re.findall(r"(.*?)^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(kind, text, ["", *re.findall(r"`([^`]+)`", prose)][-1]) for prose, kind, text in found]


def code(page):
    """What a reader types, saves or sees. The name of the file is part of a block that is saved or edited."""
    return [(kind, text, name if kind in ("yaml", "diff") else None) for kind, text, name in blocks(page)]


def commands(console):
    """Each command of a console block, with the lines of output shown for it."""
    parts = [part.splitlines() for part in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]]
    return [(shlex.split(command), shown) for command, *shown in parts]


def not_printed(shown, output):
    """The shown lines that the output lacks, or has in another order. `…` stands for any text."""
    printed = iter(output.splitlines())
    patterns = {line: ".*".join(map(re.escape, line.split("…"))) for line in shown if line != "…"}
    return [line for line, pattern in patterns.items() if not any(re.fullmatch(pattern, each) for each in printed)]


def apply_diff(diff, file):
    old, new = ("\n".join(line[1:] for line in diff.splitlines() if line[0] == sign) for sign in "-+")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def test_the_chinese_readme_has_the_english_commands():
    assert code(ROOT / "README.zh.md") == code(ROOT / "README.md") + code(TUTORIAL)


def test_the_readme_shows_the_tutorials_failure():
    readme, tutorial = (
        next(b[1] for b in blocks(page) if b[0] == "console") for page in (ROOT / "README.md", TUTORIAL)
    )
    [(_, shown)] = commands(readme)
    assert shown
    assert not_printed(shown, tutorial) == []


@pytest.mark.thorough
def test_the_tutorial_works_as_written(run_cli, tmp_path):
    folder, codes = tmp_path, []
    for kind, text, name in blocks(TUTORIAL):
        if kind == "yaml":
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
            continue
        if kind == "diff":
            apply_diff(text, folder / name)
            continue
        assert kind == "console"
        for (program, *words), shown in commands(text):
            arguments = [CLONE.sub(lambda _: ROOT.as_posix(), word) for word in words]
            match program, arguments:
                case "cp", ["-r", source, target]:
                    shutil.copytree(folder / source, folder / target)
                case "cd", [target]:
                    folder /= target
                case "python", _:
                    subprocess.run([sys.executable, *arguments], cwd=folder, check=True)
                case "dsh-e2e", _:
                    run = run_cli(*arguments, cwd=folder)
                    print(run.output)
                    assert not_printed(shown, run.output.replace("\\", "/")) == []
                    assert len(re.findall("(?m)^FAIL ", run.output)) == run.code, "one bug is one finding"
                    codes.append(run.code)
                case _:
                    pytest.fail(f"this test cannot run {program}")

    assert codes == [1, 1, 0, 0, 0]
    [wheel] = folder.glob(".github/*.whl")
    assert wheel.name in (folder / ".github" / "workflows" / "dsh-e2e-check.yml").read_text(encoding="utf-8")
    assert "word_count" in (folder / "dsh-e2e.yaml").read_text(encoding="utf-8")
