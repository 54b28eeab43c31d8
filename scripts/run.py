"""From a fresh clone: set everything up, then run `pytest -m e2e` or the project's own tests.

Needs only Python 3.11 or later. Arguments that it does not know go to pytest.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = Path(os.environ.get("DSH_E2E_VENV") or ROOT / ".venv").absolute()
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = BIN / ("python.exe" if sys.platform == "win32" else "python")
FIND_BROWSER = "from harness.drivers.ui.chromium import system_chromium; raise SystemExit(not system_chromium())"
GET_NODE = {"win32": "winget install OpenJS.NodeJS.LTS", "darwin": "brew install node"}


def say(text: str) -> None:
    print(f"==> {text}", flush=True)


def succeeds(*command: "str | Path", **env: str) -> bool:
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **env}, check=False).returncode == 0


def give_up(reason: str) -> None:
    print(f"error: {reason}", file=sys.stderr)
    sys.exit(3)


def make_environment(*, dev: bool) -> None:
    """The stamp is written last, so an interrupted install is done again."""
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{hashlib.sha256(inputs + os.fsencode(ROOT)).hexdigest()[:12]}"
    dev_stamp = stamp.with_suffix(".dev")
    if dev_stamp.exists() or (stamp.exists() and not dev):
        return
    target = ".[dev]" if dev else "."
    say(f"Installing the pinned packages into {VENV} (the host alone is 300 MB)")
    if not succeeds(sys.executable, "-m", "venv", VENV):
        give_up(f"cannot create {VENV}. Set DSH_E2E_VENV to a folder you can write to; Debian needs python3-venv.")
    if not succeeds(
        PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-c", "constraints.txt", "-e", target
    ):
        give_up("pip could not install the packages. Its own message is above.")
    (dev_stamp if dev else stamp).touch()


def get_programs() -> None:
    """What stays missing is not an error here: the checks that need it say so, with the remedy."""
    missing = [] if succeeds(PYTHON, "-c", FIND_BROWSER) else ["chromium"]
    missing += ["bubblewrap"] if sys.platform == "linux" and not shutil.which("bwrap") else []
    missing += [] if shutil.which("node") and shutil.which("npm") else ["nodejs", "npm"]
    if missing and sys.platform == "linux" and os.geteuid() == 0 and shutil.which("apt-get"):
        say(f"Installing Debian's {', '.join(missing)}")
        succeeds("apt-get", "update", "-qq")
        if succeeds("apt-get", "install", "-yq", "--no-install-recommends", *missing, DEBIAN_FRONTEND="noninteractive"):
            return
    if "chromium" in missing:
        say("No Chrome, Edge or Chromium was found, so getting Playwright's")
        if succeeds(PYTHON, "-m", "playwright", "install", "--no-shell", "chromium"):
            missing.remove("chromium")
    if missing and sys.platform == "linux":
        say(f"Still missing. Run: sudo apt-get install {' '.join(missing)}")
    elif "npm" in missing:
        say(f"Node.js is missing. Run: {GET_NODE.get(sys.platform, 'your package manager, for nodejs and npm')}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("job", choices=["e2e", "test", "setup"], help="`setup` stops before the tests")
    tiers = parser.add_argument_group("how many of the project's tests run").add_mutually_exclusive_group()
    tiers.add_argument("--thorough", action="store_true", help="also the costly ones, as CI does")
    tiers.add_argument("--nightly", action="store_true", help="all of them, as the nightly workflow does")
    options, extra = parser.parse_known_args()
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what meets an older Python
        give_up("dsh-e2e needs Python 3.11 or later.")
    make_environment(dev=options.job != "e2e")
    get_programs()
    ready = succeeds(PYTHON, "-m", "harness", "setup")
    if options.job == "setup":
        return 0 if ready else 3
    if options.job == "e2e":
        selection = ["-m", "e2e"]
    else:
        left_out = [] if options.nightly else ["nightly"] if options.thorough else ["nightly", "thorough"]
        marks = " and ".join(f"not {mark}" for mark in ["e2e", *left_out])
        selection = ["-m", marks, "-n", "auto", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]
    say(f"Running pytest {subprocess.list2cmdline([*selection, *extra])}")
    with subprocess.Popen([PYTHON, "-m", "pytest", *selection, *extra], cwd=ROOT) as pytest:
        while True:
            # pytest gets the Ctrl-C too, and needs a moment to write its partial report.
            try:
                return pytest.wait()
            except KeyboardInterrupt:
                continue


if __name__ == "__main__":
    sys.exit(main())
