"""Run a copy of this checkout on Windows Python under Debian's Wine 8, as a Chinese user with a space in the name.

python scripts/wine.py setup
python scripts/wine.py -m harness setup
python scripts/wine.py -m harness run presets
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PLACE = Path(os.environ.get("DSH_E2E_WINE") or Path.home() / ".cache" / "dsh-e2e" / "wine").absolute()
USER = "张 三"
DRIVE = PLACE / "prefix" / "drive_c"
COPY = DRIVE / "users" / USER / "项目"
PACKAGES = COPY / ".venv" / "Lib" / "site-packages"
# Python 3.12 asks WMI for the system's version, and Wine 8 crashes on that.
PROGRAMS = {"python": "3.11", "nodejs": "22"}
# The locale gives Wine code page 936.
SETTINGS = {"LC_ALL": "zh_CN.UTF-8", "LOCPATH": str(PLACE), "USER": USER, "WINEDEBUG": "-all"}
# Node reaches no registry under Wine 8, so its npm takes what `scripts/run.py setup` has left in the cache of Linux's.
NPM = {"npm_config_offline": "true", "npm_config_cache": f"Z:{Path.home() / '.npm'}"}
# Wine's cmd does not take the escaped space with which the host would call a pnpm in the user's folder.
CACHE = {"DSH_E2E_CACHE": r"C:\缓存"}
# The tests use these, and would install them unmended.
OLDER_HOSTS = ("0.1.5rc1", "0.1.2rc1")
HOSTS = DRIVE / "缓存" / "hosts"
ENV = {**os.environ, **SETTINGS, **NPM, **CACHE, "WINEPREFIX": str(DRIVE.parent), "WINEPATH": r"C:\nodejs"}
# Node cannot inherit a pipe of Linux, so a Python in between makes one of Windows.
RELAY = """import subprocess, sys
child = subprocess.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
for line in child.stdout: sys.stdout.buffer.write(line); sys.stdout.flush()
sys.exit(child.wait())"""


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def wine(*command: str | Path) -> int:
    # Windows Python cannot start with a file of Linux as its output, but it can with a pipe.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as relay:
        try:
            pipe, nothing = relay.stdin, subprocess.DEVNULL
            return subprocess.call(["wine", *command], env=ENV, cwd=COPY, stdin=nothing, stdout=pipe, stderr=pipe)
        finally:
            subprocess.call(["wineserver", "--kill"], env=ENV)


def install_windows() -> None:
    COPY.mkdir(parents=True, exist_ok=True)
    call("localedef", "--inputfile=zh_CN", "--charmap=UTF-8", PLACE / SETTINGS["LC_ALL"])
    for name, version in PROGRAMS.items():
        target = ["--prefix", str(DRIVE / name), "--platform=win-64", "--channel=conda-forge"]
        call("micromamba", "create", "--yes", "--quiet", "--always-copy", *target, f"{name}={version}")
    # Node starts on nothing older.
    wine("winecfg", "-v", "win10")
    # Rust extensions take their random numbers from a library that Wine 8 does not have.
    (exports := PLACE / "random.def").write_text("EXPORTS ProcessPrng=advapi32.SystemFunction036\n", encoding="utf-8")
    call("x86_64-w64-mingw32-gcc", "-shared", exports, "-o", DRIVE / "windows" / "system32" / "bcryptprimitives.dll")
    wine(r"C:\python\python.exe", "-m", "venv", "--without-pip", ".venv")


def install_packages() -> None:
    windows = ["--platform=win_amd64", f"--python-version={PROGRAMS['python']}", "--only-binary=:all:", "--no-compile"]
    # pip reads markers as on Linux, and so leaves out what only Windows needs.
    wanted = ["--constraint", str(CHECKOUT / "constraints.txt"), str(CHECKOUT), "colorama", "jsonschema", "pywin32"]
    call(sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", *windows, f"--target={PACKAGES}", *wanted)
    shutil.rmtree(PACKAGES / "harness")
    (PACKAGES / "dsh_e2e_pytest.py").unlink()
    (PACKAGES / "checkout.pth").write_text("../../..\n", encoding="utf-8")
    for version in OLDER_HOSTS:
        host = ["--no-deps", f"--target={HOSTS / version}", f"deepseek-harness-runtime-bin=={version}"]
        call(sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", *windows, *host)
    hosts = [*PACKAGES.glob("*/*/*-x64.exe"), *HOSTS.glob("*/*/*/*-x64.exe")]
    for node in (DRIVE / "nodejs" / "node.exe", *PACKAGES.glob("*/driver/node.exe"), *hosts):
        hide_broken_calls(node)


def hide_broken_calls(node: Path) -> None:
    """Node does without two functions if it cannot find them by name, and Wine 8 has both only in part."""
    program = node.read_bytes()
    # V8's cached code also holds `setKeepAlive`, and needs it. The neighbour marks the native name.
    for name in (b"\0VirtualAlloc2\0", b"KeepAlive\0setKeepAlive\0"):
        program = program.replace(name, name[:-2] + b"?\0")
    node.write_bytes(program)


def simplify_shims() -> None:
    """npm's shims leave their own script by a jump to no label, after which Wine's cmd runs nothing."""
    for shim in DRIVE.glob("*/pnpm/*/node_modules/.bin/pnpm.cmd"):
        shim.write_text('@node "%~dp0..\\pnpm\\bin\\pnpm.mjs" %*\n', encoding="utf-8")


def main(arguments: list[str]) -> int:
    if arguments == ["setup"]:
        install_windows()
        install_packages()
        return 0
    simplify_shims()
    kept = (".git", ".venv", ".*_cache", "__pycache__", "node_modules", "reports")
    call("rsync", "--archive", "--delete", *(f"--filter=-p {name}" for name in kept), f"{CHECKOUT}/", COPY)
    return wine(r".venv\Scripts\python.exe", "-c", RELAY, *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
