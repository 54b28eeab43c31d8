"""Spare a round of `--watch` the package manager: take an earlier install, and put the plugin's new files into it."""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path, PurePosixPath

from harness.drivers.host.instance import Instance
from harness.evidence.package import Package
from harness.system import scratch


class KeptInstall:
    """The same manifest, added to a new profile of the same host, gives the same dependencies. Make it before."""

    def __init__(self, instance: Instance, package: Package) -> None:
        self._profile = instance.home.profile
        self._package = package
        facts = json.dumps([instance.build.command, package.manifest, sorted(package.files)])
        self._kept = (instance.kept_installs or Path()) / hashlib.sha256(facts.encode()).hexdigest()[:16]
        # Another package of the workspace may have changed, and an install script may have changed the files.
        scripts = package.manifest.get("scripts") or ()
        is_plain = not (self._profile.exists() or package.siblings) and not any("install" in name for name in scripts)
        self._applies = is_plain and instance.kept_installs is not None
        self._is_wanted = instance.reuses_installs

    def restore(self) -> bool:
        if not (self._applies and self._is_wanted and self._kept.is_dir()):
            return False
        shutil.copytree(self._kept, self._profile, symlinks=True, dirs_exist_ok=True)
        folder = (self._profile / "node_modules" / self._package.name).resolve()
        if not folder.is_relative_to(self._profile.resolve()):
            scratch.remove(self._profile)
            return False
        with tarfile.open(self._package.tarball) as archive:
            for member in archive:
                member.name = "/".join(PurePosixPath(member.name).parts[1:])
                if member.isfile():
                    archive.extract(member, folder, filter="data")
        return True

    def keep(self) -> None:
        if self._applies and not self._kept.exists():
            # A round can be ended at any moment.
            scratch.remove(partial := self._kept.with_suffix(".partial"))
            shutil.copytree(self._profile, partial, symlinks=True).rename(self._kept)
