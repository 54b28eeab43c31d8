"""An engine made ready in a instance: installed, given a home and the scripted model, and put behind the tap."""

import itertools
import json
import os
import shutil
import site
import sys
from importlib import util
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

import psutil

from harness.drivers.acp import tap
from harness.drivers.acp.recipe import OWN, Choice, install_choice, platform_values
from harness.drivers.acp.scripted.faults import FAULTS, FAULTS_FILE
from harness.drivers.host.home import write_files
from harness.drivers.host.instance import Instance
from harness.drivers.llm.answers import Reply, call
from harness.evidence.acp import Frame
from harness.system import reaper
from harness.system.cache import cache_dir
from harness.system.errors import Unavailable
from harness.system.isolation import isolated_env
from harness.system.placeholders import fill
from harness.system.redaction import keep_secrets_in

if TYPE_CHECKING:
    from harness.drivers.witness.server import Conversation, Witness

T = TypeVar("T")
# Some engines look for cloud credentials at a metadata address.
NO_METADATA = {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none"}


class Engine:
    """`command` and `args` start it, whatever the environment and the working folder of the caller are."""

    def __init__(self, instance: Instance, choice: Choice) -> None:
        self.choice = choice
        self.name = choice.name
        self.recipe = choice.recipe
        self.folder = instance.home.root / "engine"
        self.home = self.folder / "home"
        self.command = sys.executable
        self.args = ["-I", "-S", tap.__file__, str(self.folder / "launch.json")]
        self._instance = instance

    @classmethod
    async def prepare(cls, instance: Instance, choice: Choice, *, asks: bool = False) -> Self:
        """With `asks`, the engine is set up to ask its client before a tool runs."""
        self = cls(instance, choice)
        values = self._values(await install_choice(choice), asks)
        command, env = self._own_install(values) if choice.own else self._isolated_install(values)
        keep_secrets_in([env, *_named_values(command)])
        launch = {
            "name": choice.name,
            # A bare name is looked up here, where Windows also finds a .cmd shim.
            "command": [os.path.abspath(found) if (found := shutil.which(command[0])) else command[0], *command[1:]],  # noqa: PTH100
            "env": env | reaper.arm(),
            "journal": str(instance.store.journal("acp")),
            "stderr": str(instance.store.folder / "engine.log"),
            "faults": str(self.home / FAULTS_FILE),
        }
        write_files(self.folder, {"launch.json": json.dumps(launch)})
        if choice.faults:
            self.misbehave(*choice.faults)
        return self

    @property
    def frames(self) -> list[Frame]:
        return self._instance.store.read("acp", Frame)

    def is_own(self, command_line: str) -> bool:
        """Whether a process is the tap of one of this engine's."""
        return self.args[-1] in command_line

    def processes(self) -> list[psutil.Process]:
        running = psutil.process_iter(["cmdline"])
        return [process for process in running if self.is_own(" ".join(process.info["cmdline"] or ()))]

    def misbehave(self, *faults: str) -> None:
        """Set the scripted engine's faults, which also takes effect in a running one. With none, it is sound again."""
        if unknown := set(faults).difference(FAULTS):
            raise ValueError(f"unknown faults: {', '.join(unknown)}")
        write_files(self.home, {str(FAULTS_FILE): faults})

    def read_call(self, path: Path | str) -> Reply:
        """The step that makes this engine read a file."""
        return call(self.recipe.read_call.name, fill(self.recipe.read_call.arguments, {"path": str(path)}))

    def recipe_call(self, key: Literal["plan_call", "shell_call"], **values: str) -> Reply | None:
        """The step that makes this engine plan or run a command, if its recipe says how."""
        known = getattr(self.recipe, key)
        return call(known.name, fill(known.arguments, values)) if known else None

    @property
    def mcp_calls(self) -> list[dict[str, Any]]:
        return [each.model_dump() for each in self.recipe.mcp_calls]

    @property
    def is_late(self) -> bool:
        """Whether a session's first prompt is known to come too soon for its MCP tools."""
        return "first-prompt" in self.recipe.defects

    async def ask(self, session: "Conversation[T]", witness: "Witness") -> T:
        """Run a turn in which this engine calls the witness. One that is known to be late is asked until it can."""
        return await witness.ask(session, self.mcp_calls, patience=self._instance.timeouts.turn * self.is_late)

    def _values(self, modules: Path | None, asks: bool) -> dict[str, str]:
        instance, values = self._instance, platform_values(self.recipe)
        # Playwright brings a recent Node, and some engines need a newer one than the user may have.
        playwright = util.find_spec("playwright")
        assert playwright
        return values | {
            "home": str(self.home),
            "recipe": str(self.choice.folder),
            "modules": str(modules or ""),
            "node": str(Path(str(playwright.origin)).with_name("driver") / f"node{values['exe']}"),
            "python": sys.executable,
            "python.userbase": site.getuserbase(),
            "dsh": instance.build.command[0],
            "dsh.native": str(cache_dir() / "native" / instance.build.version),
            "model.url": instance.model.url("engine"),
            "model.key": instance.model.key,
            "approval": self.recipe.approval.ask if asks else self.recipe.approval.allow,
        }

    def _isolated_install(self, values: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        if not self.recipe.command:
            remedy = f"to run your own install and pay for its model, name the engine {self.name}{OWN}"
            raise Unavailable("engine.account", f"{self.name} works only with its owner's account", remedy)
        env = isolated_env(self.home, self.folder / "tmp") | NO_METADATA | fill(self.recipe.env, values)
        write_files(self.home, fill(self.recipe.files, values))
        return self.recipe.command if self.choice.bare_command else fill(self.recipe.command, values), env

    def _own_install(self, values: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        assert self.recipe.own_command
        if self.choice.bare_command:
            return self.recipe.own_command, dict(os.environ)
        command = fill(self.recipe.own_command, values)
        if not shutil.which(command[0]):
            raise Unavailable("engine.start", f"{command[0]} is not on PATH", "install it and log in")
        return command, dict(os.environ)


def _named_values(command: list[str]) -> list[dict[str, str]]:
    """The values given as `--name value` or `name=value`. A key among them would be in the report's rerun command."""
    flags = [{flag: value} for flag, value in itertools.pairwise(command) if flag.startswith("-")]
    return flags + [{name: value} for name, _, value in (word.partition("=") for word in command)]
