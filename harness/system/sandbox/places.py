"""Which folders a sandboxed program sees. The rest of the machine, and the user's home above all, is not there."""

import os
import stat

SYSTEM = ("/usr", "/etc", "/opt", "/sys", "/nix", "/snap", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# What the programs in a `bin` need beside it. The others there may hold keys, as ~/.cargo and ~/.local/share do.
BESIDE_BIN = ("lib", "lib64", "libexec", "pyvenv.cfg")


def holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def installation(folder: str, home: str) -> list[str]:
    """What the programs in this folder need in order to run."""
    parent, name = os.path.split(folder)
    before, modules, _ = f"{folder}/".partition("/node_modules/")
    if modules:
        found = [f"{before}/node_modules"]
    elif name in ("bin", "sbin"):
        is_shared = parent in (home, f"{home}/.local")
        found = [folder, *(f"{parent}/{each}" for each in (*BESIDE_BIN, *(() if is_shared else ("share",))))]
    else:
        # A version manager, such as pyenv, keeps the real programs beside its shims.
        found = [parent if name == "shims" else folder]
    return [path for path in found if not holds(path, home) and os.path.exists(path)]


def needed_by(program: str, home: str) -> list[str]:
    spellings = {os.path.abspath(program), os.path.realpath(program)}
    return [place for each in spellings for place in (*installation(os.path.dirname(each), home), each)]


def mounts(readable: list[str], writable: list[str], read_only: list[str]) -> list[str]:
    """Bubblewrap's options. `read_only` are folders within the writable ones."""
    shown: list[str] = []
    for path in sorted({*readable, *map(os.path.realpath, readable)}, key=len):
        if not any(holds(folder, path) for folder in shown):
            shown.append(path)
    options = ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    options += [word for path in shown for word in ("--ro-bind-try", path, path)]
    options += [word for path in _sockets_in(shown) for word in ("--ro-bind", os.devnull, path)]
    options += [word for path in writable for word in ("--bind-try", path, path)]
    options += [word for path in read_only for word in ("--ro-bind", path, path)]
    return [*options, "--remount-ro", "/"]


def _sockets_in(folders: list[str]) -> set[str]:
    """A service can be reached through its socket even where the folder is read-only."""
    with open("/proc/net/unix", "rb") as table:
        names = {os.fsdecode(words[7].rstrip(b"\n")) for line in table if len(words := line.split(None, 7)) > 7}
    paths = {os.path.realpath(name) for name in names if name.startswith("/")}
    real = {folder: os.path.realpath(folder) for folder in folders}
    seen = {folder + path[len(real[folder]) :] for path in paths for folder in folders if holds(real[folder], path)}
    return {path for path in seen if os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode)}
