"""Deep folders can be read and removed, and a link to a folder can be moved."""

import stat

import pytest

from harness.drivers.host.home import Home
from harness.session_log.sources import find_logs
from harness.system import folders


@pytest.mark.parametrize(
    ("path", "extended"),
    [
        (r"C:\Users\张 三", r"\\?\C:\Users\张 三"),
        (r"\\server\share\a", r"\\?\UNC\server\share\a"),
        (r"\\?\C:\a", r"\\?\C:\a"),
    ],
)
def test_windows_paths_take_the_form_that_has_no_limit(path, extended):
    assert folders.extended(path) == extended


def test_a_read_only_log_past_260_characters_is_found_and_removed(tmp_path):
    (root := tmp_path / "家 home").mkdir()
    home = Home(root)
    log = folders.unlimited(home.dsh) / "sessions" / ("~5F20" * 50) / "session-1" / "session.v4.jsonl"
    log.parent.mkdir(parents=True)
    log.write_bytes(b"{}\n")
    log.chmod(stat.S_IREAD)

    assert home.log_path("session-1") == log
    with find_logs(home.dsh) as found:
        assert [source.size for source in found] == [3]
    folders.remove(root)
    assert not root.exists()


def test_a_link_moves_to_the_newer_folder_and_never_replaces_a_file(tmp_path):
    for name in ("older", "newer"):
        (tmp_path / name).mkdir()
        (tmp_path / name / name).touch()
        folders.link_beside(tmp_path / name, "latest")
    (tmp_path / "mine").write_bytes(b"kept")
    with pytest.raises(FileExistsError):
        folders.link_beside(tmp_path / "newer", "mine")

    assert [path.name for path in (tmp_path / "latest").iterdir()] == ["newer"]
    assert (tmp_path / "older" / "older").exists()
    assert (tmp_path / "mine").read_bytes() == b"kept"
