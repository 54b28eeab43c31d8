"""Install what a build needs, and do without the development dependencies that cannot be had."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.drivers.packages.building.failures import FROM_GIT, install_failure, not_served
from harness.drivers.packages.building.libraries import local_dependencies
from harness.drivers.packages.building.listing import MODULES
from harness.drivers.packages.building.managers import LOCK_FILES
from harness.drivers.packages.building.site import Site
from harness.drivers.packages.manifest import read_manifest, write_manifest
from harness.drivers.packages.npm_settings import SETTINGS_FILES
from harness.evidence.package import Manifest, section

BUILD_FIELDS = ("dependencies", "devDependencies")
SPARE_FIELDS = ("peerDependencies", "devDependencies")
# Lock files name the public mirror that their author uses. The checksums in them hold for every mirror.
PUBLIC_MIRROR = re.compile(
    rb"https?://(registry\.(npmjs\.org|yarnpkg\.com|npmmirror\.com|npm\.taobao\.org)|r\.cnpmjs\.org"
    rb"|mirrors\.(cloud\.)?tencent\.com/npm|(mirrors|repo)\.huaweicloud\.com/repository/npm)"
)


class Dependencies:
    """Those of `packages`, which are installed together at `root`. All are folders of the author's."""

    def __init__(self, site: Site, root: Path, packages: Sequence[Path], *, only: str = "") -> None:
        self.as_locked = True
        self.is_repeatable = True
        self._site = site
        self._root = root
        self._packages = list(dict.fromkeys([root, *packages]))
        self._only = only
        self._unlocked = False
        self._originals: dict[Path, bytes] = {}

    @property
    def can_borrow(self) -> bool:
        """Whether the author has installed them. Yarn from 2 on runs no script without its own record of that."""
        if self._site.manager.is_berry:
            return (self._root / MODULES / ".yarn-state.yml").is_file()
        return any((folder / MODULES).is_dir() for folder in self._packages)

    def missing(self, *fields: str) -> list[str]:
        """Declared under these fields, but nowhere that Node would look."""
        site = self._site
        if (site.copy_of(self._root) / ".pnp.cjs").exists():
            copies = [read_manifest(site.copy_of(folder)) for folder in self._packages]
            return sorted(self._names(*fields).difference(*(section(copy, *fields) for copy in copies)))
        absent = set()
        for folder in self._packages:
            places = [
                each for each in (site.copy_of(folder), *site.copy_of(folder).parents) if each.is_relative_to(site.top)
            ]
            names = section(read_manifest(folder), *fields)
            absent |= {name for name in names if not any((place / MODULES / name).exists() for place in places)}
        return sorted(absent)

    async def install(self, *, scripts: bool = False) -> None:
        """Few builds need the install scripts of their dependencies, and many of those download from elsewhere."""
        site, declared = self._site, self._names(*BUILD_FIELDS, "optionalDependencies")
        # Yarn from 2 on runs no script until its lock file lists the project.
        if not (declared or site.manager.is_berry):
            return
        site.tell(f"installing its dependencies with {site.manager}")
        await self._use_our_registry()
        self._edit(self._without_absent_libraries)
        if self._unlocked:
            self._remove_locks()
        was_locked = bool(self._locks()) or not declared
        command = site.manager.install(scripts=scripts, only=self._only)
        while (done := await site.run(self._root, site.manager.name, *command)).code != 0:
            names = not_served(done.output)
            if "ERESOLVE" in done.output and "--legacy-peer-deps" not in command:
                command.append("--legacy-peer-deps")
                self.as_locked = False
            elif not (names or FROM_GIT.search(done.output)) or not self._ask_for_less(names):
                raise install_failure(f"`{site.manager.name} install`", done)
        self.is_repeatable = was_locked and self.as_locked and not self.missing(*BUILD_FIELDS)
        self._restore()

    def unlock(self) -> bool:
        """Install without the lock file next time, if the range of something missing admits other versions."""
        # The manager has written a lock file of its own since.
        if self._unlocked:
            return False
        specs = {name: spec for each in self._manifests() for name, spec in section(each, *BUILD_FIELDS).items()}
        self._unlocked = bool(self._locks()) and any(
            specs[name].startswith(("^", "~", ">", "*")) for name in self.missing(*BUILD_FIELDS)
        )
        return self._unlocked

    def _restore(self) -> None:
        """Put the manifests back for the build. Yarn would refuse to go on with any but those that it installed."""
        if not self._site.manager.is_berry:
            for file, content in self._originals.items():
                file.write_bytes(content)

    def _manifests(self) -> list[Manifest]:
        return [read_manifest(folder) for folder in self._packages]

    def _names(self, *fields: str) -> set[str]:
        return {name for manifest in self._manifests() for name in section(manifest, *fields)}

    def _ask_for_less(self, names: Sequence[str]) -> bool:
        """Give up the least that may help. False if nothing is left to give up."""
        needed = self._names("dependencies")
        # What is missing further down cannot be seen from here, and may be types that the build needs.
        self.as_locked &= self._names(*SPARE_FIELDS).issuperset(names)
        if self._site.manager.name != "yarn" and needed.isdisjoint(names) and self._edit(_with_spares_optional):
            return True
        if self._edit(lambda _, manifest: _without(manifest, set(names) - needed)):
            return True
        was_unlocked, self._unlocked = self._unlocked, True
        return not was_unlocked and self._remove_locks()

    def _remove_locks(self) -> bool:
        locks = self._locks()
        for lock in locks:
            # Yarn knows the project's root by this file.
            lock.write_bytes(b"") if lock.name == "yarn.lock" else lock.unlink()
            self.as_locked = False
            self._site.note(f"{lock.name} was set aside, as not all of its versions could be installed here")
        return bool(locks)

    def _locks(self) -> list[Path]:
        files = (self._site.copy_of(self._root) / name for name in LOCK_FILES)
        return [file for file in files if file.is_file() and file.stat().st_size]

    def _edit(self, change: Callable[[Path, Manifest], Manifest]) -> bool:
        changed = False
        for folder in self._packages:
            copy = self._site.copy_of(folder)
            if (edited := change(folder, manifest := read_manifest(copy))) != manifest:
                self._originals.setdefault(copy / "package.json", (copy / "package.json").read_bytes())
                write_manifest(copy, edited)
                changed = True
        return changed

    def _without_absent_libraries(self, folder: Path, manifest: Manifest) -> Manifest:
        copy = self._site.copy_of(folder)
        absent = {spec for spec, local in local_dependencies(copy).items() if not (copy / local.path).exists()}
        return _without(manifest, {name for name, spec in section(manifest, *BUILD_FIELDS).items() if spec in absent})

    async def _use_our_registry(self) -> None:
        site = self._site
        names = [*(name for name in LOCK_FILES if name != "bun.lockb"), *SETTINGS_FILES]
        files = [file for name in names if (file := site.copy_of(self._root) / name).is_file()]
        naming = [file for file in files if PUBLIC_MIRROR.search(file.read_bytes())]
        if (naming or site.manager.name in ("yarn", "bun")) and (registry := await site.registry()):
            for file in naming:
                file.write_bytes(PUBLIC_MIRROR.sub(lambda _: registry.encode(), file.read_bytes()))
            site.env |= site.manager.settings_for(registry)


def _with_spares_optional(_: Path, manifest: Manifest) -> Manifest:
    """A manager skips an optional dependency that it cannot get, so one more attempt finds all of them."""
    optional_peers = manifest.get("peerDependenciesMeta") or {}
    peers = {name: spec for name, spec in section(manifest, "peerDependencies").items() if name not in optional_peers}
    spares = peers | section(manifest, "devDependencies")
    rest = {key: value for key, value in manifest.items() if key not in SPARE_FIELDS}
    return rest | {"optionalDependencies": spares | section(manifest, "optionalDependencies")} if spares else manifest


def _without(manifest: Manifest, names: set[str]) -> Manifest:
    fields = [field for field in (*SPARE_FIELDS, "optionalDependencies") if names & section(manifest, field).keys()]
    return manifest | {
        field: {name: spec for name, spec in manifest[field].items() if name not in names} for field in fields
    }
