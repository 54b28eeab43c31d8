"""A program behind a .cmd shim gets the arguments that it was given."""

import json
import os
import sys

import pytest

from harness.system import batch, process

AWKWARD = {
    "quotes": ["pkg@^1.0", "a&b|c", "!x!", "我的 插件", "C:\\a b\\", 'say "hi" & go', "", "--x=(1,2)", ">y"],
    "percent": ["%PATH%", "100%", "a%20b%20c"],
}


@pytest.mark.parametrize("arguments", AWKWARD.values(), ids=AWKWARD)
async def test_arguments_arrive_unchanged(arguments, tmp_path):
    (folder := tmp_path / "工具 & more").mkdir()
    (folder / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))", encoding="utf-8")
    if sys.platform == "win32":
        (shim := folder / "show.CMD").write_text('@"%PYTHON%" "%~dp0show.py" %*\n', encoding="utf-8")
    else:
        (shim := folder / "show").write_text('#!/bin/sh\nexec "$PYTHON" "$0.py" "$@"\n', encoding="utf-8")
        shim.chmod(0o755)

    done = await process.run([shim, *arguments], env={**os.environ, "PYTHON": sys.executable}, cwd=folder, timeout=60)

    assert (done.code, done.output) == (0, json.dumps(arguments))


def test_on_windows_cmd_sees_special_characters_only_in_quotes_and_in_a_variable(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        command, env = batch.launchable(["C:/张 三/npm.CMD", "pack", "a@^1", "%x%", 'b\\"&', "C:\\d\\"], {})
        untouched = batch.launchable(["node.exe", "a@^1"], {})

    assert command == ["cmd.exe", "/d", "/v:off", "/c", "%E2E_BATCH_LINE%"]
    assert env == {"E2E_BATCH_LINE": r'"C:\张 三\npm.CMD" pack "a@^1" "%x%" "b\\""&" "C:\d\\"'}
    assert untouched == (["node.exe", "a@^1"], {})


def test_a_line_break_is_refused_because_cmd_would_cut_the_line_there():
    with pytest.raises(OSError, match="line break"):
        batch.command_line(["engine.cmd", "one\ntwo"])


def test_on_windows_the_npm_beside_node_is_started_without_cmd(monkeypatch, tmp_path):
    (script := tmp_path / "node_modules/npm/bin/npm-cli.js").parent.mkdir(parents=True)
    script.touch()
    (node := tmp_path / "node.exe").touch()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        command, _ = batch.launchable([str(tmp_path / "npm.CMD"), "a%20b"], {})

    assert (node.samefile(command[0]), script.samefile(command[1]), command[2:]) == (True, True, ["a%20b"])
