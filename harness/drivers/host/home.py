"""The folders of one isolated host. They outlive its process."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.drivers.host import repository
from harness.drivers.host.builds import REPAIRS, Build
from harness.evidence.guard import JOURNAL
from harness.system.cache import cache_dir
from harness.system.errors import UsageError
from harness.system.folders import unlimited
from harness.system.isolation import isolated_env
from harness.system.paths import JS
from harness.system.placeholders import fill

OBSERVER = JS / "host" / "observer.mjs"
OBSERVER_ROW = "dsh-e2e-observer"
OBSERVER_ROUTE = "/dsh-e2e/observer"
GUARD = JS / "host" / "guard"
GUARD_ROW = "dsh-e2e-guard"
# Each puts one of the run's own engines or witnesses behind a pipe.
OWN_SCRIPTS = (JS.parent / "acp" / "tap.py", JS.parent / "witness" / "relay.py")


class Home:
    """`dsh` is DSH_HOME, `user` stands in for the user's home, and `workspace` is where sessions work.

    `start_folder` is the working folder of the host's process.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.dsh = root / "dsh"
        self.user = root / "user"
        self.temp = root / "tmp"
        self.workspace = root / "workspace"
        self.start_folder = self.workspace
        self.guard = root / "guard"
        self.profile = self.dsh / "profiles" / "web"
        self.patch = self.profile / "cordis.patch.yml"
        self.observer_key = os.urandom(12).hex()
        self.dsh.mkdir(exist_ok=True)
        # The host looks for instructions and skills up to the nearest .git, which must not be the user's.
        repository.create(self.workspace)
        repository.fence(root)

    def start_in(self, *, elsewhere: bool) -> None:
        """Users start the host in any folder, so its working folder says nothing about that of a session."""
        self.start_folder = self.root / "start" if elsewhere else self.workspace
        self.start_folder.mkdir(exist_ok=True)
        # The host reads the one in its own folder.
        if elsewhere and (variables := self.workspace / ".env").is_file():
            (self.start_folder / variables.name).write_bytes(variables.read_bytes())

    def env(self, build: Build) -> dict[str, str]:
        env = isolated_env(self.user, self.temp) | {
            "DSH_HOME": str(self.dsh),
            "GIT_CEILING_DIRECTORIES": str(self.root),
            "DSH_TELEMETRY_MODE": "DISABLED",
            # Otherwise each home unpacks 83 MB of native code.
            "PKG_NATIVE_CACHE_PATH": str(cache_dir() / "native" / build.version),
        }
        if preloads := [(REPAIRS / repair.preload).as_posix() for repair in build.repairs if repair.preload]:
            env["NODE_OPTIONS"] = " ".join(f'--require="{path}"' for path in preloads)
        return env

    def guarded(self, env: Mapping[str, str]) -> dict[str, str]:
        """A host's environment with the guard's preload, which follows the rules in the folder `guard`."""
        evidence = self.root / "evidence"
        places = {
            "root": self.root,
            "guard": self.guard,
            "plugins": self.profile,
            "hostCache": env["PKG_NATIVE_CACHE_PATH"],
            "journal": evidence / f"{JOURNAL}.jsonl",
            "evidence": [evidence, self.root / "coverage"],
            "python": sys.executable,
            "ownScripts": OWN_SCRIPTS,
        }
        return {
            **env,
            "NODE_OPTIONS": f'--require="{(GUARD / "preload.cjs").as_posix()}" {env.get("NODE_OPTIONS", "")}',
            "DSH_E2E_GUARD": json.dumps(places, default=str),
        }

    def patch_arguments(
        self, build: Build, more: Sequence[Mapping[str, Any]] = (), *, observed: bool, debugged: bool = False
    ) -> list[str]:
        """Our own rows come by --patch, which leaves the home's and the profile's patches to the user."""
        entries = fill([entry for repair in build.repairs for entry in repair.patch], {"repairs": str(REPAIRS)})
        entries += more
        if observed:
            observer = {
                "id": OBSERVER_ROW,
                "name": OBSERVER.as_uri(),
                "config": {"path": OBSERVER_ROUTE, "key": self.observer_key},
            }
            # The loader evaluates `disabled` before it imports any row, which is the one way to be there first.
            watching = calling(OBSERVER, f"watch(ctx, {json.dumps(str(self.root / 'evidence'))})")
            observer["disabled"] = _true_if_it_throws(watching, "the observer of dsh-e2e did not load")
            early = {"__jsExpr": "globalThis[Symbol.for('dsh-e2e.guardServices')]?.(ctx)"}
            guard = {"id": GUARD_ROW, "name": (GUARD / "row.mjs").as_uri(), "disabled": early}
            entries.append({"insert": [observer, guard]})
        if debugged:
            entries.append({"insert": [{"id": "dsh-e2e-debugger", "name": (JS / "host" / "debugger.mjs").as_uri()}]})
        if not entries:
            return []
        write_files(self.root, {"patch.json": entries})
        return ["--patch", str(self.root / "patch.json")]

    def write_patch(self, entries: Sequence[Mapping[str, Any]] | str) -> None:
        """Replace the profile's patch. JSON is YAML to the host."""
        write_files(self.profile, {self.patch.name: entries})

    def user_files(self) -> list[str]:
        """The files and empty folders in the stand-in for the user's home."""
        found = []
        for parent, folders, files in os.walk(self.user):
            here = Path(parent).relative_to(self.user)
            links = [name for name in folders if Path(parent, name).is_symlink()]
            found += [here / name for name in files + links] if folders or files else [here]
        return sorted(path.as_posix() for path in found if path.parts)

    @property
    def deep(self) -> Path:
        """`dsh`, for reaching the sessions' folders, whose paths may be too long for Windows."""
        return unlimited(self.dsh)

    def stored_sessions(self) -> set[str]:
        return {path.parent.name for path in self.deep.glob("sessions/*/*/session*.jsonl*")}

    def log_path(self, session: str) -> Path | None:
        """The session's log, in the newest format that it has."""
        logs = self.deep.glob(f"sessions/*/{session}/session*.jsonl*")
        return max((path for path in logs if path.suffix in (".zstd", ".jsonl")), default=None)


def calling(module: Path, call: str) -> dict[str, str]:
    """A value for a patch, for which the host's loader calls a function of this module."""
    path = json.dumps(str(module))
    return {"__jsExpr": f"process.getBuiltinModule('module').createRequire({path})({path}).{call}"}


def _true_if_it_throws(value: dict[str, str], words: str) -> dict[str, str]:
    """As `disabled`, it keeps the host from importing a module that does not load, which ends some hosts."""
    otherwise = f"console.error({json.dumps(words)} + ': ' + error); return true"
    return {"__jsExpr": f"(() => {{ try {{ return {value['__jsExpr']} }} catch (error) {{ {otherwise} }} }})()"}


def write_files(root: Path, files: Mapping[str, Any]) -> None:
    for name, content in files.items():
        path = (root / name).resolve()
        if root.resolve() not in path.parents:
            raise UsageError(f"The file {name!r} is outside the isolated folder. Give a relative path without '..'.")
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=2, default=str)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
