import json
import plistlib
import struct
import sys

import pytest

from harness.checks import profile as checks
from harness.drivers.homes.places import ProfilePlace, find_profiles
from harness.drivers.homes.profile import read_profile
from harness.drivers.homes.versions import users_version
from harness.system.errors import UsageError
from tests.homes import HOST_BUNDLES, IDLE, plugin_files, write, write_home

PATCH = """# 设置
- id: notes
  config: {size: 010, on: yes, root: !!js dshHomePath('notes')}

- id: notes
  disabled: true
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "张 三"))
    monkeypatch.delenv("DSH_HOME", raising=False)
    return write_home(tmp_path / "张 三" / ".dsh", {"notes": IDLE, "@a/dice": IDLE}, PATCH)


def read(home):
    return read_profile(ProfilePlace(home, "web"))


@pytest.mark.parametrize(
    "saved", [PATCH.encode(), PATCH.replace("\n", "\r\n").encode("utf-8-sig"), PATCH.encode("gbk")]
)
def test_a_patch_is_read_as_the_host_reads_it(home, saved):
    write(home / "profiles/web/cordis.patch.yml", saved)
    profile = read(home)
    config = {"size": 10, "on": "yes", "root": {"__jsExpr": "dshHomePath('notes')"}}
    assert [(each.place, each.entry) for each in profile.settings] == [
        ("profiles/web/cordis.patch.yml:2", {"id": "notes", "config": config}),
        ("profiles/web/cordis.patch.yml:5", {"id": "notes", "disabled": True}),
    ]
    assert ([each.label for each in profile.plugins], profile.damage) == (["notes 1.0.0", "@a/dice 1.0.0"], [])


@pytest.mark.turns_red("profile.files")
@pytest.mark.parametrize(
    ("file", "content", "says"),
    [
        ("package.json", '{"dsh": {\n"profile": },', "package.json:2: not valid JSON"),
        ("package.json", "", "package.json:1: not valid JSON"),
        ("package.json", "[]", "must hold a JSON object"),
        ("package.json", "{}", "no list `bundles`"),
        ("package.json", None, "it is missing"),
        ("package.json", {"dsh": {"profile": {"bundles": ["notes", "@a/dice", 7]}}}, "lacks @deepseek-ai/dsh-base"),
        (
            "package.json",
            "\ufeff" + json.dumps({"dsh": {"profile": {"bundles": [*HOST_BUNDLES, "notes", "@a/dice"]}}}),
            "byte order mark",
        ),
        ("cordis.patch.yml", "- id: a\n  key: 'hunter2pass\n", "not valid YAML"),
        ("cordis.patch.yml", "- id: a\n  key: *hunter2pass\n", "patch.yml:2: it is not valid YAML"),
        ("cordis.patch.yml", "- id: a\n  key: !hunter2pass\n", "patch.yml:2: this tag is unknown"),
        ("cordis.patch.yml", "- id: a\n  config: {x: 1\n", "expected ',' or '}'"),
        ("cordis.patch.yml", "- id: a\n  id: b\n", "patch.yml:2: this key stands twice"),
        ("cordis.patch.yml", "- []\n", "patch.yml:1: this entry"),
        ("cordis.patch.yml", "id: a\n", "must be a list"),
        ("cordis.patch.yml", "# nothing\n", "must hold `[]`"),
        ("cordis.patch.yml", PATCH.encode("utf-16"), "Save it as UTF-8"),
        ("cordis.patch.yml", "- &a [*a]", "nested deeper"),
    ],
)
def test_a_damaged_file_is_a_finding_and_the_plugins_are_still_known(home, red, file, content, says):
    write(path, content) if (path := home / "profiles/web" / file) and content is not None else path.unlink()
    profile = read(home)
    [damage] = profile.damage
    red(checks.readable(damage), says, blame="environment")
    assert "hunter2pass" not in damage.problem
    assert sorted(each.name for each in profile.plugins) == ["@a/dice", "notes"]


def test_a_half_installed_profile(home):
    broken = plugin_files("broken") | {"package.json": "{"}
    odd = plugin_files("odd", version=3, dsh={"bundle": {"patch": ["none.yml"]}, "client": {"inject": 1}})
    write_home(home, {"gone": None, "broken": broken, "odd": odd, "../../..": None})
    plugins = read(home).plugins
    assert [each.state for each in plugins] == ["not installed", "damaged", "on", "not installed"]
    assert [(each.version, each.rows, each.declared_needs) for each in plugins] == [("", set(), set())] * 4


def test_the_copy_has_its_own_port_and_model(home):
    patch = [
        {"id": "webserver", "config": {"port": 3080, "host": "0.0.0.0"}},
        {"id": "agent-default-model", "config": {"provider": "mine", "model": "large"}},
        {"id": "llm-pi-ai", "config": {"providers": {"mine": {"baseURL": "https://llm.example.com"}}}},
        {"id": "llm-deepseek", "disabled": True, "config": {"baseURL": "https://llm.example.com", "retries": 2}},
    ]
    write(home / "profiles/web/cordis.patch.yml", patch)
    assert [each.entry for each in read(home).settings] == [
        {"id": "webserver", "config": {"port": 0, "host": "127.0.0.1"}},
        {"id": "llm-deepseek", "config": {"retries": 2}},
    ]


def test_which_profile_is_meant(home, tmp_path):
    write_home(home, {}, profile="headless")
    assert [each.name for each in find_profiles(None, None)] == ["web"]
    write_home(home, {"notes": IDLE}, profile="desktop")
    assert [each.name for each in find_profiles(None, None)] == ["desktop", "web"]
    assert (
        find_profiles(home, "Desktop")
        == find_profiles(home / "profiles/desktop", None)
        == [ProfilePlace(home, "desktop")]
    )
    with pytest.raises(UsageError, match="There are: desktop, headless, web"):
        find_profiles(home, "wbe")
    with pytest.raises(UsageError, match="No DSH home was found"):
        find_profiles(tmp_path, None)


async def test_the_version_of_a_desktop(home):
    place = ProfilePlace(home, "desktop")
    assert await users_version(place) is None
    manifest = b'{"version": "0.2.0-rc.3"}'
    index = json.dumps({"files": {"package.json": {"offset": "3", "size": len(manifest)}}}).encode()
    archive = struct.pack("<4I", 4, len(index) + 8, len(index) + 4, len(index)) + index + b"abc" + manifest
    write(home.parent / "Programs/DeepSeek Harness/resources/app.asar", archive)
    assert await users_version(place) == ("0.2.0rc3", "desktop")
    facts = plistlib.dumps({"CFBundleShortVersionString": "0.2.1-rc.2"})
    write(home.parent / "Applications/DeepSeek Harness.app/Contents/Info.plist", facts)
    assert await users_version(place) == ("0.2.1rc2", "desktop")


async def test_the_version_of_a_command_or_of_the_logs(home):
    place = ProfilePlace(home, "web")
    write(home / "sessions/--a--/one/session.v3.jsonl.zstd", "")
    assert await users_version(place) == ("0.1.5rc1", "logs")
    write(home / "sessions/--a--/two/session.v4.jsonl.zstd", "")
    assert await users_version(place) is None
    name, text = ("dsh.cmd", "@echo 0.2.0-rc.3") if sys.platform == "win32" else ("dsh", "#!/bin/sh\necho 0.2.0-rc.3")
    write(home.parent / name, text).chmod(0o755)
    assert await users_version(place) == ("0.2.0rc3", "command")
