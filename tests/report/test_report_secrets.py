"""Planted secrets travel through a real host and page, and reach no file of the report."""

import io
import json
import zipfile

import pytest

from harness.report.evidence import LEFT_OUT, keep_file

KEY, BEARER = "planted/key+4f1c9a7e", "planted-bearer-77b2e0d5"
CONFIG = f"""
env: {{MY_API_KEY: {KEY}}}
timeouts: {{boot: 240, turn: 240, page: 240}}
"""
CARELESS_TEST = f"""
import json
from pathlib import Path

from harness import Profile, checks

PRINTS_KEYS = "export function apply() {{ console.log('keys', process.env.MY_API_KEY, process.env.DEEPSEEK_API_KEY) }}"
PLUGIN = Profile(
    files={{"profiles/web/loud.mjs": PRINTS_KEYS}},
    patch=[{{"insert": [{{"id": "loud", "name": "${{home}}/profiles/web/loud.mjs"}}]}}],
)


async def test_careless(dsh_start, dsh_settings):
    dsh = await dsh_start(dsh_settings.subject | PLUGIN)
    page = await dsh.page()
    said = f"{KEY} Bearer {BEARER} {{dsh.model.key}} {{dsh.host.launch_url}}"
    turn = await page.send(said, said)
    dsh.expect(checks.export.downloads(await page.fetch_export(await page.session())))
    await page.raw.evaluate("token => fetch('/', {{headers: {{authorization: token}}}})", "Bearer {BEARER}")
    await page.raw.evaluate("text => console.error(text)", said)

    cookies = [cookie["value"] for cookie in await page.raw.context.cookies()]
    secrets = [dsh.model.key, dsh.host.launch_url.rpartition("token=")[2], *cookies]
    Path("secrets.json").write_text(json.dumps(secrets), encoding="utf-8")
    assert turn.text == "something else", said
"""


def unpacked(name, data):
    yield name, data
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from unpacked(f"{name}!{member}", archive.read(member))


@pytest.mark.thorough
def test_no_file_of_a_failed_run_holds_a_secret(run_cli, tmp_path):
    (tmp_path / "dsh-e2e.yaml").write_text(CONFIG, encoding="utf-8")
    (tmp_path / "test_careless.py").write_text(CARELESS_TEST, encoding="utf-8")

    run = run_cli("run", "test_careless.py")

    assert [entry.id for entry in run.problems] == ["scenario.test"], run.output
    model_key, launch_token, cookie = json.loads((tmp_path / "secrets.json").read_bytes())
    files = {"the terminal": run.output.encode()}
    for path in filter(lambda path: path.is_file(), run.folder.rglob("*")):
        files.update(unpacked(path.name, path.read_bytes()))
    secrets = {"key": KEY, "bearer": BEARER, "model key": model_key, "launch token": launch_token, "cookie": cookie}
    assert [(kind, name) for kind, secret in secrets.items() for name in files if secret.encode() in files[name]] == []

    # The control: the secrets did reach these files.
    masked = {name for name, data in files.items() if b"[redacted]" in data}
    assert masked >= {"report.json", "report.html", "summary.md", "junit.xml", "host.log", "model.jsonl", "page.jsonl"}
    assert masked >= {"session.v4.jsonl", "trace-1.zip!trace.network", "trace-1.zip!trace.trace"}


def zipped(name, data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def test_a_zip_in_a_zip_is_searched_and_a_damaged_one_left_out(tmp_path):
    export = zipped("session.jsonl", f"Bearer {BEARER}")
    for inner, expected in ((export, b"Bearer [redacted]"), (export[:-30], LEFT_OUT)):
        (tmp_path / "trace.zip").write_bytes(zipped("resources/1.dat", inner))
        keep_file(tmp_path / "trace.zip", tmp_path / "kept.zip")
        assert list(unpacked("kept", (tmp_path / "kept.zip").read_bytes()))[-1][1] == expected
