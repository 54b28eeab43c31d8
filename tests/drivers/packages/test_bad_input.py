import bz2
import contextlib
import gzip
import io
import json
import lzma
import random
import tarfile

import pytest

from harness.cli import main
from harness.drivers.packages.manifest import read_tarball
from harness.system.errors import UsageError

BUNDLE = {"name": "a", "version": "1.0.0", "dsh": {"bundle": {"patch": "p.yml"}}}


def tarball(**files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            (member := tarfile.TarInfo(f"package/{name}.json")).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), mtime=0)


def manifest(**changes):
    return json.dumps(BUNDLE | changes).encode()


WHOLE = tarball(package=manifest(), noise=random.Random(0).randbytes(50_000))
PLAIN = gzip.decompress(WHOLE)
CASES = {
    "no such folder": ({}, "./gone", "no such folder or file"),
    "a path that npm would take for GitHub": ({"plugins/other": b""}, "plugins/gone", "no such folder or file"),
    "no such tarball": ({}, "gone.tgz", "no such folder or file"),
    "empty name": ({}, "", "no such folder or file"),
    "no package.json": ({"p/index.js": b""}, "p", "no package.json here"),
    "a broken plugin below": ({"p/a/package.json": b"{", "p/a/cordis.patch.yml": b"[]"}, "p", "not valid JSON"),
    "not JSON": ({"p/package.json": b'{\n"name": "a",\n}'}, "p", "not valid JSON"),
    "not an object": ({"p/package.json": b"[]"}, "p", "JSON object"),
    "UTF-16": ({"p/package.json": "{}".encode("utf-16")}, "p", "Save it as UTF-8"),
    "endless nesting": ({"p/package.json": b"[" * 500_000}, "p", "nested too deeply"),
    "too large": ({"p/package.json": b" " * (5 << 20)}, "p", "limit of 4 MB"),
    "no bundle": ({"p/package.json": manifest(dsh={"client": {}})}, "p", "not a DSH bundle"),
    "dsh is text": ({"p/package.json": manifest(dsh="yes")}, "p", "not a DSH bundle"),
    "name is a path": ({"p/package.json": manifest(name="../a")}, "p", "npm package name"),
    "no version": ({"p/package.json": manifest(version=None)}, "p", '"version"'),
    "text as tarball": ({"p.tgz": b"hello"}, "p.tgz", "broken tarball"),
    "empty tarball": ({"p.tgz": b""}, "p.tgz", "broken tarball"),
    "cut in half": ({"p.tgz": WHOLE[:25_000]}, "p.tgz", "broken tarball"),
    "cut at the end": ({"p.tgz": WHOLE[:-6]}, "p.tgz", "broken tarball"),
    "one byte changed": (
        {"p.tgz": WHOLE[:25_000] + bytes([WHOLE[25_000] ^ 1]) + WHOLE[25_001:]},
        "p.tgz",
        "broken tarball",
    ),
    "damaged xz": ({"p.tar": lzma.compress(PLAIN)[:-9000] + bytes(9000)}, "p.tar", "p.tar: a broken tarball"),
    "bzip2, which npm does not read": ({"p.tar": bz2.compress(PLAIN)}, "p.tar", "none that npm reads"),
    "plain, and cut between two files": ({"p.tar": PLAIN[:1024]}, "p.tar", "cut short"),
    "plain, with a damaged second header": ({"p.tar": PLAIN[:1024] + b"x" + PLAIN[1025:]}, "p.tar", "damaged"),
    "tarball without a manifest": ({"p.tgz": tarball(other=b"{}")}, "p.tgz", "no package/package.json"),
    "tarball of another package": ({"p.tgz": tarball(package=manifest(dsh=None))}, "p.tgz", "not a DSH bundle"),
    "unknown key in the plugin's config": (
        {"p/package.json": manifest(), "p/dsh-e2e.yaml": b"compagnons: []"},
        "p",
        "dsh-e2e.yaml:1: compagnons: unknown key",
    ),
    "nothing named": ({}, None, "No plugin was named"),
}


@pytest.mark.parametrize(("files", "argument", "says"), CASES.values(), ids=CASES)
def test_exits_2_and_names_the_cause(tmp_path, monkeypatch, capsys, files, argument, says):
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    assert main(["check"] if argument is None else ["check", argument]) == 2
    assert says in capsys.readouterr().err
    assert not (tmp_path / "reports").exists()


def test_any_header_gives_a_package_or_a_message(tmp_path):
    """Each has a right checksum, so that what it says is believed."""
    chance, file = random.Random(0), tmp_path / "p.tar"
    file.write_bytes(PLAIN)
    assert read_tarball(file).files == {"package.json", "noise.json"}
    for kind in b"0125LKSxg":
        for size in (b"\xff" * 12, b"\xff" * 10 + b"\xfe\0", b"\x80" + b"\x7f" * 11, b"77777777777\0", b"1000\0" * 3):
            header = bytearray(PLAIN[1024:1536])
            header[124:136], header[148:157], header[482] = size[:12], b" " * 8 + bytes([kind]), chance.randrange(2)
            header[148:155] = b"%06o\0" % sum(header)
            file.write_bytes(PLAIN[:1024] + header + PLAIN[1536:])
            with contextlib.suppress(UsageError):
                assert read_tarball(file).name == "a"
