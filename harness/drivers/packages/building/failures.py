"""Read what a package manager or a build printed: what went wrong, and whose fault it is."""

import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from harness.drivers.packages.node import NETWORK_FAILURE, NETWORK_REMEDY
from harness.evidence.package import HOST_SCOPE, package_of
from harness.system.errors import Halt, Unavailable
from harness.system.process import Finished
from harness.system.redaction import redact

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
# The whole line that a shell, `env` or Node prints for it.
NO_PROGRAM = re.compile(
    r"^\S+: (?:(?:line )?\d+: |(?<=sh: ))([\w.-]+): (?:command )?not found$|^\w+: command not found: ([\w.-]+)$"
    r"|^'([\w.-]+)' (?:is not recognized|不是内部)|^(?:<ref \*1> )?Error: spawn(?:Sync)? (\S+) ENOENT$"
    r"|^\S*env: .?([\w.-]+).?: No such file",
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
    r"|\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?: is not set|: unbound|: parameter)"
)
# The lines in which a package manager gives its own error. All others may be a test's title or the plugin's text.
MANAGERS_ERROR = re.compile(
    r"^(?:npm (?:error|ERR!) code |\W{0,2}ERR_PNPM_|➤ YN\d+: |error (?:An unexpected error|Error: )).*", re.MULTILINE
)
MACHINE = re.compile(r"\b(ENOSPC|ENOMEM|EMFILE|EBAD(DEV)?ENGINES?|ERR_PNPM_UNSUPPORTED_ENGINE|Failed to replace env)\b")
# The same for Node, curl and git, when a download or the memory fails.
RUNTIMES_ERROR = re.compile(
    r"^(?:TypeError: fetch failed$|Error: (?:getaddrinfo|connect) E[A-Z_]+ |FATAL ERROR: .* heap out of memory$"
    r"|curl: \((?:6|7|28)\) |fatal: unable to access )",
    re.MULTILINE,
)
# By the system, as when memory runs out. A shell adds 128 to the signal's number.
KILLED = (-9, 137)
NOISE = re.compile(r"\s*(at |Progress:|npm (warn|notice)|\+{3,})|.*complete log of this run")
OWN_BUILD = "build and pack it yourself, and check the tarball"


class LacksPackages(Unavailable):
    """A build has failed for packages that are declared and not installed."""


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
    what: str,
    done: Finished,
    missing: Collection[str],
    *,
    as_locked: bool,
    absent: Collection[str] = (),
    unset: Collection[str] = (),
    optional: Collection[str] = (),
    uncopied: Collection[Path] = (),
) -> Halt:
    """`missing` are declared but not installed. `as_locked`: the rest has the versions that the author has.

    `absent` are the programs that its scripts name, and that are not on their PATH. `unset` are the variables that
    they read and did not get, `optional` the packages that an install may skip and did, and `uncopied` the
    places that the build may have wanted and that its copy lacks.
    """
    output, message = done.output, f"{what} failed:\n{last_words(done)}"
    sought = {package_of(name) for name in NO_MODULE.findall(output)}
    lacking = [name for name in (*missing, *optional) if sought & {name, name.removeprefix("@types/")}]
    if TYPE_ERROR.search(output) and not lacking:
        lacking = [name for name in missing if name.startswith((HOST_SCOPE, "@types/"))]
    if lacking:
        cause = f"the build needs {', '.join(lacking)}, which could not be installed here.\n{message}"
        return LacksPackages(CHECK, cause, f"use a registry that serves the versions in package.json, or {OWN_BUILD}")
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
    if uncopied:
        cause = f"the build had to do without {', '.join(map(str, uncopied))}, outside the repository.\n{message}"
        return Unavailable(CHECK, cause, OWN_BUILD)
    if done.code is None or done.code in KILLED or (_needs_more(output, unset) and not COMPILE_ERROR.search(output)):
        return Unavailable(
            CHECK, f"the build needs more than the repository and this machine give.\n{message}", OWN_BUILD
        )
    return Halt(CHECK, message, blame="plugin")


def _needs_more(output: str, unset: Collection[str]) -> bool:
    of_manager = "\n".join(MANAGERS_ERROR.findall(output))
    wants_setting = any(found[found.lastindex or 0] in unset for found in WANTS_SETTING.finditer(output))
    failed = NETWORK_FAILURE.search(of_manager) or MACHINE.search(of_manager) or RUNTIMES_ERROR.search(output)
    return wants_setting or bool(failed)


def _missing_program(output: str, absent: Collection[str]) -> str | None:
    if said := NO_PROGRAM.search(output):
        return said[said.lastindex or 0]
    # cmd.exe says it in the user's language and code page, of which only the name in quotes can be read.
    quoted = [] if COMPILE_ERROR.search(output) else QUOTED.findall(output)
    return next((name for name in quoted if name in absent), None)


def last_words(done: Finished) -> str:
    """From the compiler's first error on, or else the end. Secrets are masked before a line is cut through one."""
    lines = [line[:400] for line in redact(done.output).splitlines() if line.strip() and not NOISE.match(line)]
    first = next((at for at, line in enumerate(lines) if COMPILE_ERROR.search(line)), len(lines))
    start = max(0, min(first, len(lines) - MOST_LINES))
    more = [f"and {rest} more lines in build.log"] if (rest := len(lines) - start - MOST_LINES) > 0 else []
    return "\n".join(
        [*lines[start : start + MOST_LINES], *more, *(["It ran out of time."] if done.code is None else [])]
    )
