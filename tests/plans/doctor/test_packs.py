"""A pack comes from a stranger."""

import pytest

from harness.plans.doctor.packs import read_pack, risky_settings, settings_of, variables_of
from harness.system.errors import UsageError
from tests.homes import write

PACK = {"dsh-pack": 1, "dsh": "0.2.1rc2"}


@pytest.mark.parametrize(
    "keys",
    [
        *(
            {"plugins": [{"name": name, "version": "1.0.0"}]}
            for name in ("../a", "/a", "-g", "a/b", "a.tgz", "a b", "file:a", "")
        ),
        *(
            {"plugins": [{"name": "a", "version": each}]}
            for each in ("latest", "^1.0.0", "npm:b@1.0.0", "file:..", "1.0.0-a.tgz")
        ),
        {"plugins": [{"name": "a", "version": "1.0.0", "source": "https://example.com/a.tgz"}]},
        {"dsh": "./dsh"},
        {"dsh": "npm:latest"},
        {"files": {"a": "b"}},
        {"dsh-pack": 2},
    ],
)
def test_only_a_name_on_npm_and_an_exact_version_are_taken(tmp_path, keys):
    with pytest.raises(UsageError, match=r"pack\.yaml:\d+: "):
        read_pack(write(tmp_path / "pack.yaml", PACK | keys))


@pytest.mark.parametrize(
    "risky",
    [
        {"on": {"__jsExpr": "process.exit()"}},
        {"deep": [{"on": {"__jsExpr": "1"}}]},
        {"command": "sh"},
        {"plugins": [{"name": "a"}]},
        *(
            {"file": path}
            for path in ("/etc/hosts", "C:\\Users", "\\\\server\\share", "~/.ssh", "a/../../b", "./a", "--in=/etc")
        ),
        *(
            {"file": text}
            for text in ("data:text/javascript,1", "file:///a", "${engine.command}", "${home}/../..", "%APPDATA%")
        ),
        {"roots": {"/etc": True}},
    ],
)
def test_code_and_paths_are_named_and_taken_only_when_asked(tmp_path, risky):
    safe = {"size": 3, "vault": "${home}/stand-ins/1"}
    pack = read_pack(
        write(tmp_path / "pack.yaml", PACK | {"settings": [{"entry": {"id": "a", "config": safe | risky}}]})
    )
    assert list(risky_settings(pack)) == [f"a {risky}"]
    [setting] = settings_of(pack, is_trusted=False)
    assert (setting.entry, setting.files) == ({"id": "a", "config": safe}, {"stand-ins/1/.keep": ""})
    assert next(settings_of(pack, is_trusted=True)).entry["config"].keys() == {*safe, *risky}


@pytest.mark.parametrize(
    "entry",
    [
        {"insert": [{"id": "a", "name": "@deepseek-ai/dsh-mcp-client"}]},
        {"id": "a", "disabled": {"__jsExpr": "1"}},
        {"id": "a", "config": {"__jsExpr": "1"}},
        {"id": "a", "config": [{"name": "a"}]},
        {"id": "a", "group": True},
    ],
)
def test_no_row_is_added_unasked(tmp_path, entry):
    pack = read_pack(write(tmp_path / "pack.yaml", PACK | {"settings": [{"entry": entry}]}))
    assert (len(list(risky_settings(pack))), list(settings_of(pack, is_trusted=False))) == (1, [])


def test_a_variable_brings_no_code_and_no_path(tmp_path):
    ours = dict.fromkeys(["NODE_OPTIONS", "TEMP", "UserProfile", "COMSPEC", "PYTHONPATH", "A=B"], "1")
    variables = ours | {"DEBUG": "true", "UP": "..", "ROOT": "/etc", "DRIVE": "C:"}
    pack = read_pack(write(tmp_path / "pack.yaml", PACK | {"variables": variables}))
    assert variables_of(pack) == {"DEBUG": "true", "UP": "-.", "ROOT": "-d0d", "DRIVE": "-"}


def test_nothing_is_installed_without_a_yes(run_cli, tmp_path):
    plugins = [{"name": "dsh-notes", "version": "1.2.0"}, {"name": "dsh-mine", "version": "1.0.0", "source": "other"}]
    run = run_cli("doctor", write(tmp_path / "pack.yaml", PACK | {"plugins": plugins}), env={"LANGUAGE": "en"})
    assert run.code == 2
    assert all(words in run.output for words in ("  dsh-notes@1.2.0\n", "dsh-mine did not come from npm", "add --yes"))
    assert not (tmp_path / "reports").exists()
