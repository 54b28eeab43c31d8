"""The `dsh-e2e` command. Each subcommand is a module in harness.cli, loaded only when it is used."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from harness.system.errors import Halt, Unavailable, UsageError

DEBUG_SETTING = "DSH_E2E_DEBUG"
COMMANDS = {
    "run": "run suites, scenario files or tests; with none named, the default set",
    "check": "take a plugin through its whole life on the real host, and say who is to blame for what fails",
    "serve": "start an isolated host with the plugin and the scripted model, for you or your own test runner",
    "doctor": "find out which of your own plugins breaks DSH, on a copy of your profile",
    "probe": "drive one ACP engine directly",
    "inspect": "read and judge a session log, an export zip or a whole DSH home; starts no host",
    "attach": "read-only checks on a DSH that is already running",
    "reproduce": "turn a reporter's export or log into a scenario",
    "nightly": "run all suites on the pinned and the latest host with the real engines, and say what changed",
    "merge": "join the reports of several shards into one",
    "init": "write a config that pins what a plugin has, a scenario and CI workflows; overwrites nothing",
    "setup": "fill the cache and say what is missing, so that later runs need no network",
    "explain": "print what a check's id means, or a page of the manual; needs no network",
}


def main(arguments: Sequence[str] | None = None) -> int:
    # The collector would go over all that is imported, many times at the start and again at the exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            return _run(list(sys.argv[1:] if arguments is None else arguments))
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _give_up("interrupted", 3)
    except BrokenPipeError:
        return _give_up("", 3)  # The reader, such as `head`, has gone.
    except Exception as error:
        if os.environ.get(DEBUG_SETTING):
            raise
        message, code = _explain(error)
        return _give_up(f"error: {message}", code)


def _run(given: list[str]) -> int:
    split = given.index("--") if "--" in given else len(given)
    name = _choose_command(given[:1])
    command = import_module(f"harness.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"dsh-e2e {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    options = parser.parse_intermixed_args(given[1:split], argparse.Namespace(rest=given[split + 1 :]))
    if vars(options).get("watch"):
        return int(import_module("harness.cli.watch.command").main(given, options))
    return int(command.main(options))


def _explain(error: Exception) -> tuple[str, int]:
    """Only a failed check may exit with 1, which is also what Python gives for a traceback."""
    if isinstance(error, UsageError | Halt):
        return str(error), 2 if isinstance(error, UsageError) else 3 if isinstance(error, Unavailable) else 1
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
        return f"{error.filename or 'the output'} could not be written: {error.strerror}. Free some space.", 3
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the name, and that you may use it.", 2
    return f"dsh-e2e itself failed: {error!r}. Please report it, with the output of a run with {DEBUG_SETTING}=1.", 3


def _give_up(message: str, code: int) -> int:
    from harness.report.terminal import printable
    from harness.system.redaction import redact

    for name, text in (("stdout", ""), ("stderr", message and printable(redact(message)) + "\n")):
        try:
            print(text, end="", file=getattr(sys, name), flush=True)
        except OSError:
            # Python would flush once more at exit, and complain.
            setattr(sys, name, io.StringIO())
    return code


def _choose_command(first: list[str]) -> str:
    parser = argparse.ArgumentParser(
        prog="dsh-e2e",
        description="Verify DSH plugins, presets and ACP engines on the real host, with no API key.",
        epilog="Exit codes: 0 all passed, 1 a check failed, 2 bad usage or input, 3 something is inconclusive.",
    )
    if first == ["--version"]:
        from importlib import metadata

        parser.add_argument("--version", action="version", version=f"dsh-e2e {metadata.version('dsh-e2e')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return str(parser.parse_args(first).command)
