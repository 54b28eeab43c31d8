"""Ask a host what its modules export. Node itself stops at the first name that a plugin misses."""

import shutil
from collections.abc import Collection

import msgspec

from harness.drivers.host.builds import Build
from harness.drivers.host.home import Home, write_files
from harness.evidence.package import Exports
from harness.system import process, scratch
from harness.system.errors import Unavailable
from harness.system.paths import JS

PROFILE = "exports"


async def host_exports(build: Build, modules: Collection[str], timeout: float) -> Exports:
    """A profile with no bundles resolves the same modules as `web`, and starts in a fraction of the time."""
    if not modules:
        return {}
    home = Home(scratch.new_folder("exports"))
    profile, answer = home.profile.with_name(PROFILE), home.root / "answer.json"
    # Only a file inside the profile may import the host's packages.
    row = {"id": PROFILE, "name": "./exports.mjs", "config": {"modules": sorted(modules), "answer": str(answer)}}
    manifest = {"private": True, "dsh": {"profile": {"bundles": []}}}
    write_files(profile, {"package.json": manifest, "cordis.patch.yml": [{"insert": [row]}]})
    shutil.copy(JS / "host" / "exports.mjs", profile)
    try:
        command = [*build.command, "--profile", PROFILE]
        done = await process.run(command, env=home.env(build), cwd=home.workspace, timeout=timeout)
        if not answer.exists():
            cause = f"dsh {build.name} did not tell what its modules export:\n{done.output[-1000:]}"
            raise Unavailable("install.imports", cause, "use a host that we have tested")
        return msgspec.json.decode(answer.read_bytes(), type=dict[str, list[str] | None])
    finally:
        scratch.remove(home.root)
