"""Did the plugin keep to DSH_HOME, and to the life of the host?"""

from collections.abc import Collection, Sequence

from harness.checks.result import Result, check, failed, passed

# Libraries and package managers keep these, and nothing is lost when two homes share them.
CACHES = (".cache", ".npm", ".local/share/pnpm", "Library/Caches", "AppData/Local/npm-cache", "AppData/Local/pnpm")
MOST_NAMES = 10


@check("isolation.files")
def kept_to_dsh_home(home_files: Sequence[str], without_plugin: Collection[str]) -> Result:
    """`home_files` are the files and empty folders in the stand-in for the user's home, which began empty."""
    written = [name for name in home_files if name not in without_plugin and not _is_cache(name)]
    if not written:
        return passed("nothing was written to ~/.dsh, or elsewhere in the user's home but for caches")
    names = ", ".join(f"~/{name}" for name in written[:MOST_NAMES])
    more = f" and {len(written) - MOST_NAMES} more" if len(written) > MOST_NAMES else ""
    remedy = "Build the path from DSH_HOME, for example with dshHomePath of @deepseek-ai/dsh-home-paths."
    return failed(f"written outside DSH_HOME: {names}{more}\n{remedy}", "plugin")


def may_be_meant(asked_for: Collection[str]) -> list[str]:
    """A tool may exist to write to the user's home. Only ~/.dsh is wrong for sure, as DSH_HOME is elsewhere."""
    return sorted(name for name in asked_for if name.partition("/")[0] != ".dsh" and not _is_cache(name))


@check("isolation.processes")
def left_no_process(survivors: Sequence[str], *, without_plugin: bool = True) -> Result:
    """`without_plugin` is whether the host may leave some by itself."""
    if not survivors:
        return passed("no process outlived the host")
    names = "; ".join(command[:300] for command in list(dict.fromkeys(survivors))[:MOST_NAMES])
    message = f"still running after the host had stopped: {names}\nEnd it in a ctx.effect."
    return failed(message, "unknown" if without_plugin else "plugin")


def _is_cache(name: str) -> bool:
    return any(f"{name}/".startswith(f"{cache}/") or cache.startswith(f"{name}/") for cache in CACHES)
