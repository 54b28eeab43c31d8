"""A home gets the same verdict as a folder, inside another folder, and in a zip."""

import json
import shutil
import zipfile

import pytest

from harness.cli import main
from harness.session_log import write_log
from harness.session_log.header import home_folder
from tests.log_oracle.builder import LogBuilder

EXTRAS = {
    None: "../../../other/sessions/chats/today.jsonl",
    "stray-log": "../copy.jsonl",
    "mixed-packing": "session.v4.jsonl",
    "duplicate-id": "../../--twin--/one/session.v4.jsonl.zstd",
}


@pytest.mark.parametrize("rule", EXTRAS)
def test_a_homes_faults_show_however_it_is_handed_over(tmp_path, capsys, rule):
    log, home = LogBuilder("one"), tmp_path / "sent" / ".dsh"
    folder = home / home_folder("one", log.header["cwd"])
    for path in (folder / "session.v4.jsonl.zstd", folder / EXTRAS[rule]):
        write_log(path.resolve(), log.header, log.rows)
    zips = [shutil.make_archive(tmp_path / name, "zip", root) for name, root in {"a": home, "b": home.parent}.items()]

    for given in (home, home / "sessions", home.parent, *zips):
        code = main(["inspect", str(given), "--json"])
        rules = {fault["rule"] for fault in json.loads(capsys.readouterr().out)["home_faults"]}
        assert (code, rules) == ((1, {rule}) if rule else (0, set())), given


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_zip_is_bad_input_whatever_packed_it(tmp_path, capsys, method):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w", method) as archive:
        archive.writestr("session.jsonl", json.dumps(LogBuilder().header))
    data = path.read_bytes()
    path.write_bytes(data[:55] + b"\xff" * 20 + data[75:])
    assert (main(["inspect", str(path)]), "export.zip: it cannot be read" in capsys.readouterr().err) == (2, True)
