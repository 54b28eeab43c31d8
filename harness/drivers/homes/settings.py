"""The user's own settings, each fit to be run in a copy."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from harness.drivers.homes.dummies import HOME, Cleaner, dummy_of
from harness.drivers.homes.host_yaml import read_yaml
from harness.drivers.homes.places import ProfilePlace
from harness.drivers.homes.plugins import CODE_SUFFIXES, inserted_by
from harness.drivers.host import real_models
from harness.system.documents.slips import Mistake
from harness.system.isolation import FOLDERS, INHERITED, TEMPORARY
from harness.system.secret_shapes import secrecy

Layer = Literal["profile", "home", "older"]
"""The profile's patch, the patch for every profile of the home, or the settings.yaml of dsh 0.1."""

PATCH, OLDER_SETTINGS = "cordis.patch.yml", "settings.yaml"
SERVER_ROW, LOG_ROW = "webserver", "session-persistence-jsonl"
VARIABLE = re.compile(r"""^[ \t]*(?:export +)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))""", re.M)
# These decide how a program starts, or how the host reaches its model.
HOSTS_VARIABLE = re.compile(r"(DSH|DEEPSEEK|NODE|LD|DYLD|XDG|PKG|GIT|NPM|OPENSSL|BASH)_\w*|PYTHON\w*|\w*PROXY")
OWN_IMPORT = re.compile(r"""\b(?:from|import|require)[ (]*["'](\.\.?/[^"'\n]+)["']""")
LARGEST_SCRIPT = 1 << 20


@dataclass(frozen=True, eq=False)
class Setting:
    """One entry of a patch, or one section of the older settings. `place` is its FILE:LINE under the home.

    `replaced` names its keys that have a dummy or a stand-in, and `bare` is the entry without them.
    `files` are what it needs under the copy's home.
    """

    layer: Layer
    place: str
    entry: dict[str, Any]
    bare: dict[str, Any] = field(default_factory=dict)
    replaced: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict)

    @property
    def row(self) -> str:
        """The row that it changes, or the first that it adds."""
        return str(self.entry.get("id") or next((row.get("id") for row in inserted_by(self.entry)), "") or "")

    @property
    def label(self) -> str:
        return f"{self.place} ({self.row})" if self.row else self.place


def setting_of(
    layer: Layer, place: str, entry: dict[str, Any], cleaner: Cleaner, files: dict[str, str]
) -> Setting | None:
    """None for one that only chooses the user's own model."""
    if entry.get("id") == real_models.SCRIPTED_ROW:
        entry = {key: value for key, value in entry.items() if key != "disabled"}
    if not (kept := real_models.patch_without([entry])):
        return None
    cleaned = cleaner.clean(kept[0])
    value, bare = (with_own_places(each) for each in (cleaned.value, cleaned.bare))
    return Setting(layer, place, value, bare, tuple(dict.fromkeys(cleaned.replaced)), files | cleaned.files)


def with_own_places(entry: dict[str, Any]) -> dict[str, Any]:
    """The copy must not take the port of a DSH that is running, nor open one to the network.

    A value that the host would refuse stays, as that may be the user's trouble.
    """
    if not isinstance(config := entry.get("config"), dict):
        return entry
    own: dict[str, Any] = {}
    if entry.get("id") == SERVER_ROW:
        port, host = config.get("port"), config.get("host")
        own |= {"port": 0} if isinstance(port, dict) or (isinstance(port, int) and 0 < port < 1 << 16) else {}
        own |= {"host": "127.0.0.1"} if isinstance(host, dict | str) else {}
        config = {key: value for key, value in config.items() if key != "tls"}
    elif entry.get("id") == LOG_ROW and isinstance(config.get("root"), dict | str):
        own = {"root": f"{HOME}/sessions"}
    return {**entry, "config": config | own}


def with_own_code(entry: dict[str, Any], file: Path, place: ProfilePlace, cleaner: Cleaner) -> dict[str, str]:
    """Lead each row that runs a script of the home to its copy, and give those scripts by their path in the copy."""
    scripts = {}
    for row in inserted_by(entry):
        name = str(row.get("name"))
        with contextlib.suppress(ValueError, OSError):
            name = url2pathname(urlsplit(name).path) if name.startswith("file:") else name
        if not (name.startswith(("./", "../")) or Path(name).is_absolute()):
            continue
        script = Path(os.path.normpath(file.parent / name))
        row["name"] = cleaner.in_copy(str(script))
        if not row["name"].startswith(HOME) or "node_modules" in script.parts:
            continue
        for each, text in _files_of(script, is_own_folder=script.parent not in (place.home, place.folder)).items():
            scripts[cleaner.in_copy(str(each)).removeprefix(HOME)[1:].replace("\\", "/")] = cleaner.script(text)
    return scripts


def _files_of(script: Path, *, is_own_folder: bool) -> dict[Path, str]:
    """The code beside it, and what that imports from further down."""
    folder, texts = script.parent, dict[Path, str]()
    beside = folder.glob("**/*" if is_own_folder else "*")
    due = [each for each in beside if each.name.endswith(CODE_SUFFIXES)] + [folder / "package.json"] * is_own_folder
    while due:
        file = due.pop()
        with contextlib.suppress(OSError, ValueError):
            is_plain = file.is_file() and file.resolve() == folder.resolve() / file.relative_to(folder)
            if file not in texts and is_plain and file.stat().st_size < LARGEST_SCRIPT:
                texts[file] = file.read_text("utf-8", "replace")
                imported = (os.path.normpath(file.parent / path) for path in OWN_IMPORT.findall(texts[file]))
                due += [Path(path + ending) for path in imported for ending in ("", ".js", "/index.js")]
    return texts


def dummy_variables(home: Path, cleaner: Cleaner, code: Collection[str]) -> dict[str, str]:
    """A dummy for each variable and stored key that some of this code names. The `cleaner` learns the real ones."""
    stored = dict(_credentials(home, cleaner))
    with contextlib.suppress(OSError):
        text = file.read_text("utf-8-sig", "replace") if (file := home / ".env").is_file() else ""
        stored = {each[1]: each[each.lastindex or 0].strip() for each in VARIABLE.finditer(text)} | stored
    secrets = [value for name, value in stored.items() if secrecy(name) or cleaner.text(value) != value]
    cleaner.learn(secrets, are_stored=True)
    # Of the variables of this shell, only the names are read.
    stored = {name: "a" * 32 for name in os.environ if secrecy(name) == "sure"} | stored
    return {
        name: value if re.fullmatch(r"true|false|\d{1,5}", value) and not secrecy(name) else dummy_of(value)
        for name, value in stored.items()
        if may_be_set(name) and any(name in text for text in code)
    }


def may_be_set(variable: str) -> bool:
    """Not one that keeps the copy in its own folders, or that the host needs as it is."""
    name = variable.upper()
    is_ours = name in (*INHERITED, *FOLDERS, *TEMPORARY) or HOSTS_VARIABLE.fullmatch(name)
    return bool(re.fullmatch(r"\w+", name)) and not is_ours


def _credentials(home: Path, cleaner: Cleaner) -> Iterator[tuple[str, str]]:
    with contextlib.suppress(OSError, Mistake):
        stored = read_yaml(file).value if (file := home / real_models.CREDENTIALS).is_file() else None
        if isinstance(stored, dict):
            cleaner.clean({"credentials": stored.get("records")})
            keys = stored["refs"] if isinstance(stored.get("refs"), dict) else stored
            cleaner.learn((value for value in keys.values() if isinstance(value, str)), are_stored=True)
            yield from ((name, value) for name, value in keys.items() if isinstance(value, str))
