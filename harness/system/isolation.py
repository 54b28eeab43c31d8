"""The environment of a program that must see nothing of the user's own home, settings or keys."""

import os
from pathlib import Path

from harness.system import reaper

INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "SHELL", "USER", "LOGNAME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA"),
    *("PSMODULEPATH", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS", "OS", "USERNAME"),
)
FOLDERS = {
    "HOME": "",
    "USERPROFILE": "",
    "APPDATA": "AppData/Roaming",
    "LOCALAPPDATA": "AppData/Local",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
TEMPORARY = ("TMPDIR", "TEMP", "TMP")


def isolated_env(user_home: Path, temp: Path) -> dict[str, str]:
    """Make both folders, and give an environment in which they are the user's home and temporary folder."""
    user_home.mkdir(parents=True, exist_ok=True)
    temp.mkdir(parents=True, exist_ok=True)
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **{name: str(user_home / place) for name, place in FOLDERS.items()},
        **dict.fromkeys(TEMPORARY, str(temp)),
        **reaper.arm(),
        "DO_NOT_TRACK": "1",
        "NO_COLOR": "1",
    }
