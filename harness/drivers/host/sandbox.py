"""The sandbox in which a guarded plugin's programs run, where the system has one."""

import functools
import json
import os
import shutil
import site
import sys
from collections.abc import Collection
from pathlib import Path

from harness.drivers.host.home import Home
from harness.evidence.guard import JOURNAL, MARK
from harness.system import process, scratch
from harness.system.cache import cache_dir
from harness.system.paths import JS
from harness.system.sandbox import places

SCRIPTS = Path(places.__file__).parent
SETTINGS = "sandbox.json"
TRIAL_SECONDS = 60

_works: dict[str, bool] = {}


async def find() -> str | None:
    """Bubblewrap, if it is installed and the system lets it work."""
    if not (program := shutil.which("bwrap") if sys.platform == "linux" else None):
        return None
    if program not in _works:
        home = Home(scratch.new_folder("sandbox"))
        home.guard.mkdir()
        words = [*prepare(program, home), json.dumps({"target": "sh"}), "/bin/sh", "sh", "-c", ":"]
        _works[program] = (await process.run(words, env={}, cwd=home.workspace, timeout=TRIAL_SECONDS)).code == 0
        scratch.remove(home.root)
    return program if _works[program] else None


def prepare(program: str, home: Home, ports: Collection[int] = (), paths: Collection[str] = ()) -> list[str]:
    """Give the words that start a program in it, which reaches these ports on loopback and may write these paths."""
    settings = {
        # Without its capabilities, root cannot mount a folder again for writing.
        "bubblewrap": [program, "--unshare-all", "--cap-drop", "ALL"],
        "home": str(Path.home()),
        "readable": _readable(os.environ.get("PATH", ""), str(Path.home())),
        "writable": [str(home.root), *paths],
        "read_only": [str(home.guard)],
        "ports": list(ports),
        "journal": str(home.root / "evidence" / f"{JOURNAL}.jsonl"),
        "mark": MARK,
    }
    file, text = home.guard / SETTINGS, json.dumps(settings).encode()
    if not file.exists() or file.read_bytes() != text:
        (draft := file.with_suffix(".draft")).write_bytes(text)
        draft.replace(file)
    return [sys.executable, "-I", "-S", str(SCRIPTS / "outer.py"), str(file)]


def is_own(command_line: str) -> bool:
    """Whether a process only holds a sandbox, or stands for the program in it."""
    return str(SCRIPTS) in command_line


@functools.cache
def _readable(search_path: str, home: str) -> list[str]:
    """The system, the programs on PATH, and what the run's own engines and the host's own programs need."""
    ours = [JS.parents[1], cache_dir() / "engines", cache_dir() / "native", site.getusersitepackages()]
    found = [*places.SYSTEM, *map(str, ours), *places.needed_by(sys.executable, home)]
    for folder in map(Path, search_path.split(os.pathsep)):
        if folder.is_absolute() and not any(places.holds(each, str(folder.resolve())) for each in places.SYSTEM):
            # Windows' folders under WSL are slow to list, and hold no links.
            links = [] if str(folder).startswith("/mnt/") else [each for each in folder.glob("*") if each.is_symlink()]
            found += [*places.installation(str(folder), home), *places.installation(str(folder.resolve()), home)]
            found += [place for link in links if link.is_file() for place in places.needed_by(str(link), home)]
    return sorted(path for path in set(found) if Path(path).exists())
