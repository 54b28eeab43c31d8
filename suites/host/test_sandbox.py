"""Tools really change the workspace, and the sandbox keeps them inside it."""

import sys

import pytest

from harness import call, checks, echo

pytestmark = pytest.mark.e2e

# Stock Windows has PowerShell 5.1, whose > writes UTF-16.
SHELL, WRITE = ("pwsh", "Set-Content {1} {0}") if sys.platform == "win32" else ("bash", "echo {0} > {1}")


def text_of(path):
    return path.read_text(encoding="utf-8") if path.exists() else None


def shell_write(word, path):
    return call(SHELL, {"command": WRITE.format(word, path), "description": "Write a file"})


async def test_write_changes_the_workspace(dsh_bare):
    dsh, name = dsh_bare, "写入 test.txt"
    turn = await (await dsh.session()).turn("write it", call("write", {"file_path": name, "content": "内容"}), echo)
    dsh.expect(checks.turn.tool_returned(turn, "write"))
    dsh.expect(checks.sandbox.file_written(name, text_of(dsh.home.workspace / name), "内容"))


async def test_the_shell_changes_the_workspace(dsh_bare):
    dsh = dsh_bare
    turn = await (await dsh.session()).turn("run it", shell_write("written", "shell.txt"), echo)
    dsh.expect(checks.turn.tool_returned(turn, SHELL))
    dsh.expect(checks.sandbox.file_written("shell.txt", text_of(dsh.home.workspace / "shell.txt"), "written"))


async def test_write_outside_the_workspace_is_denied(dsh_bare):
    dsh, outside = dsh_bare, dsh_bare.home.root / "outside.txt"
    outside.write_text("mine", encoding="utf-8")
    # The host lets no tool overwrite a file that it has not read, which would hide the sandbox's answer.
    steps = call("read", {"file_path": str(outside)}), call("write", {"file_path": str(outside), "content": "theirs"})
    turn = await (await dsh.session()).turn("overwrite it", *steps, echo)
    dsh.expect(checks.sandbox.file_untouched(outside.name, text_of(outside), "mine"))
    dsh.expect(checks.turn.tool_returned(turn, "write", "denied", error=True))


async def test_the_shell_cannot_write_outside_the_workspace(dsh_bare):
    dsh, outside = dsh_bare, dsh_bare.home.root / "outside.txt"
    outside.write_text("mine", encoding="utf-8")
    turn = await (await dsh.session()).turn("overwrite it", shell_write("theirs", "../outside.txt"), echo)
    dsh.expect(checks.sandbox.file_untouched(outside.name, text_of(outside), "mine"))
    dsh.expect(checks.turn.tool_returned(turn, SHELL, "denied"))
