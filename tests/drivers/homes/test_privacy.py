"""Nothing private reaches the copy, and nothing in the copy leads back to the home."""

import json
import os
import re

import pytest

from harness.drivers.homes.copying import copy_packages
from harness.drivers.homes.dummies import dummy_of
from harness.drivers.homes.places import ProfilePlace
from harness.drivers.homes.profile import read_profile
from harness.plans.doctor.packs import pack_text
from tests.homes import IDLE, all_bytes, plugin_files, snapshot, write, write_home

KEY = "sk-" + "7c1e" * 8
SCHEMA = (
    "const hidden = () => z.string().role('secret')\n"
    "export const Config = z.object({ motto: hidden(), size: z.number(),\n"
    "phrase: z\n.string().description('Yours.').role('secret') })"
)


def read(home):
    return read_profile(ProfilePlace(home, "web"))


@pytest.mark.parametrize(
    ("config", "secret"),
    [
        ({"apiKey": "tulip"}, "tulip"),
        ({"phrase": "open sesame"}, "sesame"),
        ({"密码": "芝麻开门"}, "芝麻"),
        ({"password": 48151623}, "48151623"),
        ({"accounts": [{"user": "li", "pass": "tulip"}]}, "tulip"),
        ({"env": {"ACCESS": "tulip"}}, "tulip"),
        ({"headers": [{"name": "X-Access", "value": "tulip"}]}, "tulip"),
        ({"args": ["serve", "--token", "tulip"]}, "tulip"),
        ({"args": ["--api-key=tulip42x"]}, "tulip42x"),
        ({"url": "postgres://li:tulip@db.example.com/notes"}, "tulip"),
        ({"url": "https://example.com/send?sig=tulip&to=me"}, "tulip"),
        ({"webhook": "https://example.com/hooks/tulip"}, "tulip"),
        ({"url": "https://example.com/bot123456:AAH-dq_TcvCH1vGWJxfSe/send"}, "TcvCH1"),
        ({"note": "9f86d081884c7d659a2feaa0"}, "884c7d65"),
        ({"note": "my key is garden-gate-4711"}, "garden-gate"),
        ({"note": "from the file: river!stone"}, "river!stone"),
        ({"auth": {"__jsExpr": "'Bearer ' + 'tulip42x'"}}, "tulip42x"),
        ({"note": {"__jsExpr": f"process.env.A ?? '{KEY}'"}}, KEY),
        ({"allowed": {KEY: True}}, KEY),
        ({"password": 88000}, "88000"),
        ({"password": {"__jsExpr": "process.env.A ?? 48151623"}}, "48151623"),
        ({"credentials": {"__jsExpr": "`one\ntulip`"}}, "tulip"),
        ({"passwords": ["tulip"]}, "tulip"),
        ({"授权码": "tulip"}, "tulip"),
        ({"motto": "open sesame"}, "sesame"),
        ({"args": ["--password=john.tulip"]}, "tulip"),
        ({"args": ["-e", "ACCESS=ab;tulip"]}, "tulip"),
        ({"header": "Cookie: sid=tulip"}, "tulip"),
        ({"server": '{"cookie": "sid=tulip"}'}, "tulip"),
        ({"database": "li:tulip@tcp(db.example.com:3306)/notes"}, "tulip"),
        ({"database": "mysql://li:a/tulip@db.example.com/notes"}, "tulip"),
    ],
)
def test_a_secret_in_the_settings_gets_a_dummy(tmp_path, config, secret):
    home = write_home(tmp_path, {"notes": SCHEMA}, [{"id": "notes", "config": config}])
    write(home / "cordis.patch.yml", [{"insert": [{"id": "mine", "name": "notes", "config": config}]}])
    write(home / "settings.yaml", {"notes": config})
    write(home / ".credentials.yaml", {"version": 1, "refs": {"OTHER": "garden-gate-4711"}})
    write(home / ".env", "export MAIL_PASSWORD='river!stone'\r\n")
    profile = read(home)
    assert len(profile.settings) == 3
    assert secret not in repr(profile.settings) + pack_text(profile, "0.2.1rc2", [])


def test_what_is_no_secret_stays(tmp_path):
    config = {
        "model": "deepseek-v4-flash-20260101",
        "maxTokens": 128000,
        "auth": "none",
        "route": "/api/notes",
        "type": "application/json",
        "args": ["-e", "run()", "--port=8080", "npm:notes@1.2.0", "http://localhost:8080/@me"],
    }
    entry = {"id": "notes-v2", "name": "dsh-notes-v2", "config": config}
    other = {"id": "b", "config": {"storageKey": "dsh-notes-v2", "headers": {"Accept": "application/json"}, "size": 1}}
    first, second = read(write_home(tmp_path, {}, [entry, other])).settings
    assert (first.entry, first.replaced) == (entry, ())
    assert (second.bare["config"], second.replaced) == ({"headers": {}, "size": 1}, ("storageKey", "Accept"))


def test_a_dummy_has_the_form_of_its_secret():
    assert dummy_of("sk-9f86e081") == "sk-d0d0d0d0"
    assert dummy_of("123456:AAH-x.Y9") == "111111:D0D-0.D0"
    assert dummy_of(dummy_of(KEY)) == dummy_of(KEY)


def test_a_variable_that_a_plugin_names_gets_a_dummy(tmp_path, monkeypatch):
    code = "const { MAIL_TOKEN, STORED_KEY, SHELL_TOKEN, DEEPSEEK_API_KEY, NODE_OPTIONS } = process.env"
    home = write_home(tmp_path, {"mail": code})
    write(home / ".env", "MAIL_TOKEN=tulip\nUNUSED=rose\nNODE_OPTIONS=--inspect\n")
    write(home / ".credentials.yaml", {"refs": {"STORED_KEY": "iris", "DEEPSEEK_API_KEY": KEY}})
    monkeypatch.setenv("SHELL_TOKEN", "poppy")
    assert read(home).variables == {"MAIL_TOKEN": "d0d0d", "STORED_KEY": "d0d0", "SHELL_TOKEN": "d0" * 16}


def test_no_path_in_the_settings_leads_to_the_users_files(tmp_path):
    home, notes = tmp_path / "张 三" / ".dsh", write(tmp_path / "vault" / "diary.md", "Dear diary")
    write(home / "sessions" / "log", "A conversation")
    write(home / "profiles/web/mine.mjs", f"export const token = '{KEY}'\n")
    config = {
        "logs": str(home / "sessions"),
        "vault": str(notes.parent),
        "file": str(notes),
        "flag": f"--db={home}/new.db",
        "other flag": f"--db={notes}",
        "address": notes.as_uri(),
        "pattern": f"{notes.parent}/**/*.md",
    }
    patch = [{"id": "notes", "config": config}, {"insert": [{"id": "mine", "name": "./mine.mjs"}]}]
    paths, script = read(write_home(home, {}, patch)).settings
    assert all(re.match(r"(--db=|file://|)\$\{home\}/", value) for value in paths.entry["config"].values())
    assert set(paths.files.values()) == {""}
    assert script.entry["insert"][0]["name"].replace("\\", "/") == "${home}/profiles/web/mine.mjs"
    assert script.files == {"profiles/web/mine.mjs": f"export const token = '{dummy_of(KEY)}'\n"}


def test_a_script_of_the_users_comes_with_what_it_imports(tmp_path):
    files = {"mine.mjs": "import './lib/a.js'\nimport '../../storages/x.json'", "lib/a.js": "require('./b.json')"}
    for path, text in (files | {"lib/b.json": "{}", "lib/c.js": "", "../../storages/x.json": "{}"}).items():
        write(tmp_path / "profiles/web" / path, text)
    [script] = read(write_home(tmp_path, {}, [{"insert": [{"id": "mine", "name": "./mine.mjs"}]}])).settings
    assert set(script.files) == {f"profiles/web/{path}" for path in (*files, "lib/b.json")}


def test_a_setting_that_is_only_named_like_a_secret_leaves_the_plugins_code_alone(tmp_path):
    config = {"headers": {"Content-Type": "application/json; charset=utf-8"}, "storageKey": "@acme/dsh-notes"}
    code = "import '@acme/dsh-notes'\nconst type = 'application/json; charset=utf-8'"
    home = write_home(tmp_path / "home", {"other": code}, [{"id": "notes", "config": config}])
    copy_packages(read(home), tmp_path / "copy")
    assert (tmp_path / "copy/node_modules/other/index.js").read_text(encoding="utf-8") == code


def test_a_file_of_keys_that_the_host_refuses_is_damage_and_is_not_quoted(tmp_path):
    home = write_home(tmp_path, {}, [{"id": "a", "config": {"b": "~\0", "c": "file://[x"}}])
    file = write(home / ".credentials.yaml", {"version": 1, "refs": {"A": "tulip"}})
    assert read(home).damage == []
    write(file, 'refs: [\n a: "tulip').chmod(0o644)
    problems = " ".join(each.problem for each in read(home).damage)
    assert ("not valid YAML" in problems, "chmod 600" in problems, "tulip" in problems) == (
        True,
        os.name != "nt",
        False,
    )


def test_the_copy_of_the_packages_has_no_link_and_nothing_private(tmp_path):
    plugins = {"stored": IDLE, "linked": None, "dangling": None, "whole-home": None}
    home, work = write_home(tmp_path / "home", plugins), tmp_path / "work"
    modules = home / "profiles/web/node_modules"
    write(home / ".credentials.yaml", {"refs": {"DEEPSEEK_API_KEY": KEY}})
    write(home / "sessions/--a--/one/session.v4.jsonl", "A conversation")
    write(home / "package.json", plugin_files("whole-home")["package.json"])
    os.link(modules / "stored/index.js", tmp_path / "in-the-store")
    os.link(home / ".credentials.yaml", modules / "stored/keys.yaml")
    for name, target in {
        "keys": ".credentials.yaml",
        "logs": "sessions",
        "up": "",
        "loop": modules / "stored/loop",
    }.items():
        (modules / "stored" / name).symlink_to(home / target)
    # An author's folder, with its packages laid out by pnpm.
    for path, text in plugin_files("linked", dependencies={"a": "1"}, devDependencies={"big": "1"}).items():
        write(work / path, text)
    for private in (".env", ".npmrc", ".git/config", "node_modules/big/package.json"):
        write(work / private, '"Not for the copy"')
    for name, needs in (("a", "b"), ("b", "a")):
        write(work / f"node_modules/.pnpm/{name}/node_modules/{name}/package.json", {"dependencies": {needs: "1"}})
        (work / f"node_modules/.pnpm/{name}/node_modules/{needs}").symlink_to(f"../../{needs}/node_modules/{needs}")
    (work / "node_modules/a").symlink_to(".pnpm/a/node_modules/a")
    for name, target in {"linked": "../../../../work", "dangling": "nowhere", "whole-home": home}.items():
        (modules / name).symlink_to(target)
    before, copy = (snapshot(home), snapshot(work)), tmp_path / "copy"

    copy_packages(profile := read(home), copy)

    assert (snapshot(home), snapshot(work)) == before
    assert [
        path for path in copy.rglob("*") if path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1)
    ] == []
    assert not any(private.encode() in all_bytes(copy) for private in (KEY, "A conversation", "Not for the copy"))
    assert (copy / "node_modules/stored/index.js").read_text(encoding="utf-8") == IDLE
    assert json.loads((copy / "node_modules/linked/node_modules/a/node_modules/b/package.json").read_bytes())
    assert {"keys", "logs", "up"} <= set(profile.plugins[0].left_out)
