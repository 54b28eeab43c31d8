"""Lists as users write them, and the config that each plugin gets."""

import pytest

from harness.plans.catalogue.alone import config_for
from harness.plans.catalogue.job import NO_CONFIG, stamp_of
from harness.plans.catalogue.listing import each_plugin, name_of, read_list
from harness.system.errors import UsageError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_is_read_however_it_was_saved(tmp_path, write_plugin, encoding):
    folder = write_plugin(folder="插件/a b")
    lines = ["# mine", "", '  "插件\\a b"  ', "dsh-notes@1.2.0  # pinned", "github:me/repo#main", "./插件/a b/"]
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode(encoding))
    assert each_plugin(read_list(tmp_path / "list.txt")) == [str(folder), "dsh-notes@1.2.0", "github:me/repo#main"]


@pytest.mark.parametrize(
    ("text", "says"),
    [("# none\n", "names no plugin"), ("a\n./gone\n", r"list\.txt:2: .*no such folder"), ("a, b", r"list\.txt:1: ")],
)
def test_a_mistake_in_a_list_is_named_with_its_line(tmp_path, text, says):
    (tmp_path / "list.txt").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=says):
        read_list(tmp_path / "list.txt")


def test_a_workspace_gives_each_plugin_and_a_broken_folder_keeps_its_place(tmp_path, write_plugin):
    inner = [str(write_plugin(folder=f"repo/packages/{name}", name=name)) for name in "ab"]
    (tmp_path / "repo" / "package.json").write_text('{"workspaces": ["packages/*"]}', encoding="utf-8")
    broken = str(write_plugin({"package.json": "{"}))
    assert each_plugin([str(tmp_path / "repo"), broken]) == [*inner, broken]


def test_a_name_holds_no_login_and_nothing_like_a_hosts_tag():
    assert name_of("git+https://me:hunter2@example.com/a.git") == "git+https://example.com/a.git"
    assert name_of("@me/for-dsh@1.0") == "@me/for-dsh 1.0"


def test_the_config_of_this_folder_is_only_for_the_plugin_that_it_names(tmp_path, write_plugin, monkeypatch):
    named, other = write_plugin(folder="named"), write_plugin(folder="other")
    own = write_plugin({"dsh-e2e.yaml": "{}"}, folder="own")
    (tmp_path / "dsh-e2e.yaml").write_text("plugin: ./named", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    found = [config_for(str(folder), None) for folder in (named, other, own)]
    assert found == [tmp_path / "dsh-e2e.yaml", NO_CONFIG, own / "dsh-e2e.yaml"]


def test_a_result_is_not_taken_over_once_the_plugin_has_changed(write_plugin):
    folder = write_plugin()
    before = stamp_of(str(folder), NO_CONFIG, "0.2.1rc2")
    assert stamp_of(str(folder), NO_CONFIG, "0.2.1rc2") == before
    (folder / "index.js").write_text("throw new Error()", encoding="utf-8")
    assert stamp_of(str(folder), NO_CONFIG, "0.2.1rc2") != before
