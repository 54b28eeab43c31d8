"""Start a .cmd or .bat file with its arguments unchanged. On Windows npm, pnpm and most engines are such files.

cmd.exe reads them, and gives a meaning to ^ & | < > outside quotes and to % anywhere. So the quoted line travels in a
variable, whose value cmd.exe does not search for % again. The tap imports this, so it needs the standard library only.
"""

import errno
import ntpath
import os
import re
import sys
from collections.abc import Mapping, Sequence

LINE_VARIABLE = "E2E_BATCH_LINE"


def launchable(command: Sequence[str], env: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The command and the environment to give to the system. Other programs keep theirs."""
    if sys.platform != "win32" or not command[0].lower().endswith((".cmd", ".bat")):
        return list(command), dict(env)
    if direct := _npm_itself(command[0]):
        return [*direct, *command[1:]], dict(env)
    shell = [env.get("COMSPEC", "cmd.exe"), "/d", "/v:off", "/c", f"%{LINE_VARIABLE}%"]
    return shell, {**env, LINE_VARIABLE: command_line(command)}


def _npm_itself(shim: str) -> list[str]:
    """The npm that comes with Node needs no cmd.exe. Its shim would start Node twice, to look for a newer npm."""
    node, script = (shim[: -len("npm.cmd")] + name for name in ("node.exe", "node_modules/npm/bin/npm-cli.js"))
    is_npm = ntpath.basename(shim).lower() == "npm.cmd" and all(map(os.path.isfile, (node, script)))
    return [node, script] if is_npm else []


def command_line(command: Sequence[str]) -> str:
    if any(re.search(r"[\r\n]", word) for word in command):
        raise OSError(errno.EINVAL, "a .cmd or .bat file cannot be given an argument with a line break", command[0])
    return " ".join(map(_quoted, [ntpath.normpath(command[0]), *command[1:]]))


def _quoted(word: str) -> str:
    # A script that compares its own arguments would see the quotes.
    if re.fullmatch(r"[\w.-]+", word, re.ASCII):
        return word
    # To cmd.exe \" would end the quoting. Programs read "" as a quote too, and halve the backslashes before a quote.
    escaped = re.sub(r'(?<!\\)(\\++)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
