"""However a command ends, it gives one line and an exit code that does not read as a verdict."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness.cli import inspect, main
from harness.session_log import write_log
from tests.log_oracle.builder import LogBuilder

FULL = Path("/dev/full")


@pytest.mark.skipif(not FULL.exists(), reason="only Linux has a device that is always full")
@pytest.mark.parametrize("arguments", [["inspect", "log.jsonl"], ["run", "presets", "--", "--collect-only"]], ids=str)
def test_output_that_cannot_be_written_is_one_line(tmp_path, arguments):
    log = LogBuilder()
    write_log(tmp_path / "log.jsonl", log.header, log.rows)
    with FULL.open("wb") as full:
        command = [sys.executable, "-P", "-m", "harness", *arguments]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, encoding="utf-8", check=False)
    said = "error: the output could not be written: No space left on device. Free some space.\n"
    assert (done.returncode, done.stderr) == (3, said)


def test_a_fault_of_our_own_is_inconclusive_and_keeps_secrets(monkeypatch, capsys):
    monkeypatch.setattr(inspect, "main", lambda options: {}["sk-" + "a" * 20])
    assert main(["inspect", "anything"]) == 3
    assert "dsh-e2e itself failed: KeyError('[redacted]')" in capsys.readouterr().err

    monkeypatch.setenv("DSH_E2E_DEBUG", "1")
    with pytest.raises(KeyError):
        main(["inspect", "anything"])
