"""A small plugin with a build, and ways to look at what became of it."""

import os
import tarfile

import pytest

from harness.drivers.packages.building.managers import Manager, usual

# It joins its sources into one file, and adds what shows that this very run has built it.
COMPILER = """#!/usr/bin/env node
const fs = require('node:fs')
const [output, ...sources] = process.argv.slice(2)
fs.mkdirSync('node_modules/.cache', { recursive: true })
fs.writeFileSync('node_modules/.cache/trace', '')
fs.writeFileSync(output, sources.map((file) => fs.readFileSync(file, 'utf8')).join('') + `// ${Math.random()}`)
"""
COMPILER_MANIFEST = {"name": "joiner", "bin": {"joiner": "cli.js"}}
NPM, PNPM = usual("npm"), usual("pnpm")
MANAGERS = [NPM, PNPM, usual("yarn"), Manager("yarn", "4"), usual("bun")]
# Other versions are fetched and tried on request, as each costs a download and most of a minute.
MANAGERS += [Manager(*each.split("@")) for each in os.environ.get("DSH_E2E_TEST_MANAGERS", "").split()]


def plugin(**changes):
    """Its description is new each time, so that no earlier test's build is recalled."""
    return {
        "name": "dsh-built",
        "version": "1.0.0",
        "description": os.urandom(8).hex(),
        "main": "out.js",
        "files": ["out.js", "p.yml"],
        "scripts": {"build": "joiner out.js source.js"},
        "devDependencies": {"joiner": "^1"},
        "dsh": {"bundle": {"patch": "p.yml"}},
    } | changes


def snapshot(folder):
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def output_of(package):
    with tarfile.open(package.tarball) as archive:
        return archive.extractfile("package/out.js").read().decode()


def scripted(**scripts):
    """A plugin whose scripts need no package."""
    return plugin(scripts=scripts, devDependencies={})


def using(manager):
    return {"packageManager": f"{manager.name}@{manager.version}"} if manager.version else {}


def each_manager(*quick):
    """Run a test with each of them. Only those named here are in the quick selection."""
    cases = [pytest.param(each, id=str(each), marks=[pytest.mark.thorough] * (each not in quick)) for each in MANAGERS]
    return pytest.mark.parametrize("manager", cases, indirect=True)
