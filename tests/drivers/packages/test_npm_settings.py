"""What the user's npm settings hold reaches a build, and no report."""

import base64

import pytest

from harness.drivers.packages.building.managers import Manager
from harness.drivers.packages.node import npm_env
from harness.drivers.packages.npm_settings import keep_logins_secret, registry_settings
from harness.drivers.packages.pack import pack
from harness.system import cache, redaction
from harness.system.errors import Halt
from tests.drivers.packages.samples import scripted

SECRET = "9f8e7d6c-made-up-0033"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.fixture
def npmrc(tmp_path, monkeypatch):
    monkeypatch.setattr(redaction, "_secrets", {})
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    monkeypatch.setenv("npm_config_globalconfig", str(tmp_path / "global"))
    return tmp_path / "npmrc"


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("//a.invalid/:_authToken=${COMPANY}", {"COMPANY": SECRET}),
        ("\ufeff//a.invalid/:_authToken = '${COMPANY?}'\r\n", {"COMPANY": SECRET}),
        ("//a.invalid/:_auth=${COMPANY}", {"COMPANY": encoded(f"me:{SECRET}")}),
        ("anything=${COMPANY}", {"COMPANY": SECRET}),
        (f"//a.invalid:4873/:_authToken='{SECRET}' ; mine", {}),
        (f"//a.invalid/:_password={encoded(SECRET)}", {}),
        (f"@a:registry=https://a.invalid/{SECRET}/npm/", {}),
        (f"registry=https://{SECRET}@a.invalid/", {}),
        (f"registry=https://{SECRET}:x-oauth-basic@a.invalid/", {}),
        (f"sentry-login={SECRET}", {}),
        ("", {"npm_config_//a.invalid/:_authToken": SECRET}),
        ("", {"NPM_CONFIG__AUTH": encoded(f"me:{SECRET}")}),
        ("", {"pnpm_config_company": SECRET}),
        ("", {"HTTPS_PROXY": f"http://me:{SECRET}@a.invalid:8080"}),
    ],
)
def test_a_value_of_the_users_is_a_secret(npmrc, monkeypatch, text, variables):
    npmrc.write_text(text, encoding="utf-8")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert SECRET in redaction.redact(f"it printed {SECRET}")
    registry_settings()
    assert redaction.redact(f"it printed {SECRET}") == "it printed [redacted]"


def test_a_short_token_in_the_query_of_an_address_is_a_secret(npmrc):
    npmrc.write_text("registry=https://a.invalid/r?t=K9d82mZq71x", encoding="utf-8")
    registry_settings()
    assert redaction.redact("it printed K9d82mZq71x") == "it printed [redacted]"


def test_ordinary_settings_stay_readable(npmrc, tmp_path):
    values = ["https://registry.npmmirror.com/", "@my-company", "isolated", "127.0.0.1", str(tmp_path)]
    npmrc.write_text("".join(f"setting-{at}={value}\n" for at, value in enumerate(values)), encoding="utf-8")
    registry_settings()
    assert list(map(redaction.redact, values)) == values


@pytest.mark.parametrize(
    "text",
    [
        f"npmScopes:\n  a:\n    npmAuthToken: {SECRET}",
        f'npmAuthIdent: "me:{SECRET}"',
        f'"//a.invalid/:_authToken" "{SECRET}"',
        f'[install.scopes]\na = {{ url = "https://a.invalid", token = "{SECRET}" }}',
        f"registry = {{ username = 'me', password = '{SECRET}' }}",
    ],
)
def test_a_login_of_yarn_or_bun_is_a_secret(npmrc, text):
    npmrc.write_text(text, encoding="utf-8")
    keep_logins_secret([npmrc])
    assert redaction.redact(f"it printed {SECRET}") == "it printed [redacted]"


async def test_a_build_that_prints_them_gives_none_away(npmrc, write_files, tmp_path, monkeypatch):
    """The user's is printed just where a long line is cut."""
    (tmp_path / "global").write_text("//a.invalid/:_authToken=${COMPANY}", encoding="utf-8")
    monkeypatch.setenv("COMPANY", SECRET)
    script = """console.log('.'.repeat(385), process.env.COMPANY)
        console.log(require('node:fs').readFileSync('.npmrc', 'utf8').split('=')[1])"""
    files = {"package.json": scripted(build="node print.cjs && node absent.js"), "print.cjs": script}
    with pytest.raises(Halt) as caught:
        await pack(
            write_files(files | {".npmrc": "//b.invalid/:_auth=of-the-repository-1"}), log := tmp_path / "build.log"
        )
    for text in (str(caught.value), log.read_text(encoding="utf-8")):
        assert text.count("[redacted]") == 2
        assert SECRET[:8] not in text


@pytest.fixture
async def npm_12(monkeypatch):
    """As the user's own npm."""
    monkeypatch.setenv("PATH", (await npm_env(*await Manager("npm", "12").fetch()))["PATH"])


@pytest.mark.thorough
async def test_npm_12_fetches_a_url_and_sets_up_a_native_manager(npm_12, registry, tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("npm_config_ignore_scripts", "true")
    registry.is_open = True
    url = registry({"name": "served", "dsh": {"bundle": {"patch": "p.yml"}}}, {"p.yml": "[]"})
    # By another name of this machine, as npm trusts the registry's own.
    assert (await pack(url.replace("127.0.0.1", "localhost"))).name == "served"

    install = "require('node:fs').writeFileSync('bun.exe', '#!/bin/sh\\necho 1.0.0')"
    manifest = {"name": "bun", "bin": {"bun": "bun.exe"}, "scripts": {"postinstall": "node install.js"}}
    registry(manifest, {"install.js": install, "bun.exe": "a placeholder"})
    modules = await cache.npm_install("bun/1", ["bun@1"])
    assert (modules / "bun/bun.exe").read_text(encoding="utf-8") == "a placeholder"
    assert await Manager("bun", "1").fetch() == [modules / ".bin"]
    assert "echo" in (modules / "bun/bun.exe").read_text(encoding="utf-8")
