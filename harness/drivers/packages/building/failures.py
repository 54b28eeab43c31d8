"""Read what a package manager or a build printed: what went wrong, and whose fault it is."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from harness.drivers.packages.node import NETWORK_FAILURE, NETWORK_REMEDY
from harness.evidence.package import HOST_SCOPE, package_of
from harness.system.errors import Halt, Unavailable
from harness.system.process import Finished

CHECK = "install.pack"
MOST_LINES = 20
NAME = r"((?:@[\w.~-]+/)?[\w.~-]+)"
# As npm, pnpm, both yarns and bun say it.
NOT_SERVED = [
    re.compile(pattern)
    for pattern in (
        rf"No matching version found for {NAME}@",
        rf"(?:requested resource |404 +)'{NAME}@[^']*' (?:could not be found|is not in)",
        rf"{NAME} is not in the npm registry",
        rf"/{NAME}/-/[^\s/]+\.tgz\b.{{0,40}}(?:404|Not Found)",
        rf"404 Not Found - GET \S*?/{NAME}/-/",
        rf"Couldn't find (?:any versions for|package) \"{NAME}[\"@]",
        rf"https?://\S*?/{NAME}(?:: Not [Ff]ound| - 404)",
        rf"{NAME}@npm:\S+ (?:No candidates found|Package not found|The remote server failed)",
        rf"No version matching \"[^\"]*\" found for specifier \"{NAME}\"",
    )
]
FROM_GIT = re.compile(r"ls-remote|codeload\.|git (clone|fetch)")
NO_PROGRAM = re.compile(
    r"([\w.-]+): (?:command )?not found$|command not found: ([\w.-]+)|'([\w.-]+)' (?:is not recognized|不是内部)"
    r"|spawn(?:Sync)? (\S+) ENOENT|env: .?([\w.-]+).?: No such file",
    re.MULTILINE,
)
QUOTED = re.compile(r"""["']([\w.-]+)["']""")
NO_MODULE = re.compile(
    r"(?:Cannot find (?:module|package|type definition file for)|(?:Could not|Failed to|failed to) resolve(?: import)?)"
    r":? ['\"]([^'\"\n]+)['\"]"
)
COMPILE_ERROR = re.compile(r"error TS\d+|\[ERROR\]|SyntaxError|PARSE_ERROR|UNRESOLVED_IMPORT|MISSING_EXPORT")
# Errors from TS2000 on are about types, and so depend on what is installed. Those below are about syntax.
TYPE_ERROR = re.compile(r"error TS(?:[2-9]\d{3}|\d{5})\b")
WANTS_SETTING = re.compile(
    r"(?:\b[Ss]et|\bexport|设置) \$?([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b"
    r"|\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?: is not set|: unbound)"
)
MACHINE = re.compile(
    r"\bENOSPC\b|\bENOMEM\b|heap out of memory|^Killed$|\bEMFILE\b|fetch failed|Could not resolve host"
    r"|EBAD(DEV)?ENGINES?|ERR_PNPM_UNSUPPORTED_ENGINE",
    re.MULTILINE,
)
NOISE = re.compile(r"\s*(at |Progress:|npm (warn|notice)|\+{3,})|.*complete log of this run")
OWN_BUILD = "build and pack it yourself, and check the tarball"


def not_served(output: str) -> list[str]:
    """The packages of which the registry has no such version, or none at all."""
    text = unquote(output)
    return next((list(dict.fromkeys(names)) for pattern in NOT_SERVED if (names := pattern.findall(text))), [])


def unserved(check: str, names: Collection[str], said: str) -> Unavailable:
    cause = f"the registry does not serve {', '.join(names)} at the version asked for:\n{said}"
    return Unavailable(check, cause, "if it is private or missing from your mirror, add its registry to your .npmrc")


def install_failure(what: str, done: Finished) -> Halt:
    """Only a mistake in the repository's own files is the plugin's. All else may install elsewhere."""
    message = f"{what} failed:\n{last_words(done)}"
    if names := not_served(done.output):
        return unserved(CHECK, names, last_words(done))
    if re.search(r"ERR_PNPM_(WORKSPACE_PKG_NOT_FOUND|CATALOG_ENTRY_NOT_FOUND)|EJSONPARSE|YAMLException", done.output):
        return Halt(CHECK, message, blame="plugin")
    offline = done.code is None or NETWORK_FAILURE.search(done.output)
    return Unavailable(CHECK, message, NETWORK_REMEDY if offline else OWN_BUILD)


def script_failure(
    what: str, done: Finished, missing: Collection[str], *, as_locked: bool, absent: Collection[str] = ()
) -> Halt:
    """`missing` are declared but not installed. `as_locked`: the rest has the versions that the author has.

    `absent` are the programs that its scripts name, and that are not on their PATH.
    """
    output, message = done.output, f"{what} failed:\n{last_words(done)}"
    sought = {package_of(name) for name in NO_MODULE.findall(output)}
    lacking = [name for name in missing if sought & {name, name.removeprefix("@types/")}]
    if TYPE_ERROR.search(output) and not lacking:
        lacking = [name for name in missing if name.startswith((HOST_SCOPE, "@types/"))]
    if lacking:
        cause = f"the build needs {', '.join(lacking)}, which could not be installed here.\n{message}"
        return Unavailable(CHECK, cause, f"use a registry that serves the versions in package.json, or {OWN_BUILD}")
    if outside := sorted(name for name in sought if name.startswith(HOST_SCOPE)):
        cause = f"the build needs {', '.join(outside)}, which it expects from outside the repository.\n{message}"
        return Unavailable(CHECK, cause, f"add the host's packages to devDependencies, or {OWN_BUILD}")
    if name := _missing_program(output, absent):
        return Unavailable(
            CHECK,
            f"the build needs the program {name}.\n{message}",
            f"put {name} on PATH, or add it to devDependencies",
        )
    if TYPE_ERROR.search(output) and not as_locked:
        cause = f"its dependencies could not be installed just as the author has them, and {message}"
        return Unavailable(CHECK, cause, f"use a registry that serves them, or {OWN_BUILD}")
    needs_more = WANTS_SETTING.search(output) or MACHINE.search(output) or NETWORK_FAILURE.search(output)
    if done.code is None or (needs_more and not COMPILE_ERROR.search(output)):
        return Unavailable(
            CHECK, f"the build needs more than the repository and this machine give.\n{message}", OWN_BUILD
        )
    return Halt(CHECK, message, blame="plugin")


def _missing_program(output: str, absent: Collection[str]) -> str | None:
    if said := NO_PROGRAM.search(output):
        return said[said.lastindex or 0]
    # cmd.exe says it in the user's language and code page, of which only the name in quotes can be read.
    quoted = [] if COMPILE_ERROR.search(output) else QUOTED.findall(output)
    return next((name for name in quoted if name in absent), None)


def last_words(done: Finished) -> str:
    """From the compiler's first error on, or else the end."""
    lines = [line[:400] for line in done.output.splitlines() if line.strip() and not NOISE.match(line)]
    first = next((at for at, line in enumerate(lines) if COMPILE_ERROR.search(line)), len(lines))
    start = max(0, min(first, len(lines) - MOST_LINES))
    more = [f"and {rest} more lines in build.log"] if (rest := len(lines) - start - MOST_LINES) > 0 else []
    return "\n".join(
        [*lines[start : start + MOST_LINES], *more, *(["It ran out of time."] if done.code is None else [])]
    )
