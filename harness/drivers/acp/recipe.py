"""Recipes say how to install and start an engine. The shipped ones are in recipes/, and a user's is any such file."""

import hashlib
import json
import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from harness.drivers.acp.scripted.faults import FAULTS
from harness.evidence.records import Defect
from harness.system import cache
from harness.system.documents import Document, Place, Section
from harness.system.errors import UsageError
from harness.system.fields import Environment, Files
from harness.system.files import user_path
from harness.system.placeholders import fill
from harness.system.spelling import suggest

RECIPES = Path(__file__).with_name("recipes")
COMMAND_RECIPE = Path(__file__).with_name("any-command.yaml")
OWN = ":own"
PLACEHOLDERS = (
    *("version", "os", "arch", "cpu", "exe", "modules", "home", "recipe", "approval", "model.url", "model.key"),
    *("node", "python", "python.userbase", "dsh", "dsh.native"),
)

OptionalCapability = Literal["http", "sse", "load", "resume", "permission", "commands", "skills", "tool-name"]
Carried = Literal[
    "long-replies",
    "thoughts",
    "plans",
    "images",
    "files",
    "stop-reasons",
    "errors",
    "two-sessions",
    "fs",
    "terminal",
    "replay",
]
Capability = Literal[
    OptionalCapability, Carried, "handshake", "stdio", "control", "private-servers", "first-prompt", "cancel"
]
# A copy of the first release's recipe names the scripted engine by the module that it had then.
MOVED = {"harness.acp.scripted": "harness.drivers.acp.scripted"}
Word = Annotated[str, Field(pattern=r"^[^\x00]*$"), AfterValidator(lambda word: MOVED.get(word, word))]
Command = Annotated[list[Word], Field(min_length=1)]


class Call(Section):
    name: str
    arguments: Any


class Approval(Section):
    """The values of ${approval} that make the engine ask before a tool runs, and never ask."""

    ask: str
    allow: str


class Recipe(Section):
    """An ACP engine."""

    version: str = ""
    npm: list[Annotated[str, Field(pattern=r"^[^-]")]] = Field(default_factory=list)
    """Packages to install into the cache, without their install scripts."""
    command: Command | None = None
    """Starts it in an isolated home, with the scripted model."""
    own_command: Command | None = None
    """Starts the user's own install, with their account and model."""
    env: Environment = Field(default_factory=dict)
    files: Files = Field(default_factory=dict)
    """Path under the isolated home -> content. A mapping is written as JSON."""
    approval: Approval = Approval(ask="ask", allow="allow")
    mcp_calls: list[Call] = Field(default_factory=list)
    """The calls by which its model reaches an MCP tool, if that is not offered as a function."""
    read_call: Call = Call(name="read", arguments={"path": "${path}"})
    """The call by which its model reads a file."""
    plan_call: Call | None = None
    """The call by which its model puts ${task} on its list of tasks."""
    shell_call: Call | None = None
    """The call by which its model runs ${command}."""
    lacks: list[OptionalCapability] | None = None
    """The optional capabilities that it does not have. With this key, all others are required."""
    defects: dict[Capability, Defect] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_start(self) -> Self:
        if not self.command and not self.own_command:
            raise ValueError("add the key 'command': the program and its arguments, as a list")
        return self


@dataclass(frozen=True)
class Choice:
    """What `--engine` names. A `bare_command` has no recipe of its own, and may or may not use the scripted model."""

    name: str
    recipe: Recipe
    folder: Path
    own: bool = False
    faults: tuple[str, ...] = ()
    bare_command: bool = False

    @property
    def runs_dsh(self) -> bool:
        return "${dsh}" in (self.recipe.command or ())


def known_engines() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def choose(spec: str) -> Choice:
    """Read NAME, FILE.yaml or a command as a JSON list, each with `:own` or not, or scripted:FAULT[,FAULT...]."""
    spec = spec.strip()
    own = spec.lower().endswith(OWN)
    target, suffix = (spec[: -len(OWN)], OWN) if own else (spec, "")
    if target.startswith("[") and target.endswith("]"):
        command = _read_command(target)
        recipe = _read(COMMAND_RECIPE).model_copy(update={"command": command, "own_command": command})
        return Choice("command" + suffix, recipe, Path.cwd(), own, bare_command=True)
    if target.lower().endswith((".yaml", ".yml")):
        path = user_path(target).absolute()
        choice = Choice(path.stem + suffix, _read(path), path.parent, own)
    else:
        name, _, rest = target.lower().partition(":")
        if name not in known_engines():
            known = ", ".join(known_engines())
            raise UsageError(f"Unknown engine {name!r}. The known ones are: {known}. Or give a recipe: FILE.yaml.")
        choice = Choice(target.lower() + suffix, _read(RECIPES / f"{name}.yaml"), RECIPES, own, _faults(name, rest))
    if own and not choice.recipe.own_command:
        raise UsageError(f"The recipe of {target} has no `own_command`. Leave out {OWN}.")
    return choice


def _read(path: Path) -> Recipe:
    document = Document(path)
    recipe = document.validate(Recipe)
    # Left unfilled, a misspelt ${model.url} would show only as an engine that never answers.
    texts: list[tuple[Place, object]] = [(["command"], recipe.command), (["npm"], recipe.npm)]
    texts += [(["env", name], value) for name, value in recipe.env.items()]
    # A file given as text may be a script, with a ${...} of its own.
    texts += [(["files", name], value) for name, value in recipe.files.items() if not isinstance(value, str)]
    for place, text in texts:
        for name in re.findall(r"\$\{([\w.]+)\}", str(text)):
            if name not in PLACEHOLDERS:
                raise document.error(place, f"unknown placeholder ${{{name}}}. {suggest(name, PLACEHOLDERS)}")
    return recipe


def _read_command(text: str) -> list[str]:
    try:
        command = json.loads(text)
    except (ValueError, RecursionError):
        command = None
    if not command or not all(isinstance(word, str) and "\0" not in word for word in command):
        raise UsageError(f'--engine {text[:200]}: give a command as a JSON list of texts, such as ["my-agent", "acp"].')
    return list(command)


def _faults(engine: str, text: str) -> tuple[str, ...]:
    faults = tuple(filter(None, map(str.strip, text.split(","))))
    if faults and engine != "scripted":
        raise UsageError(f"{engine}:{text}: only {OWN} may follow this engine's name.")
    for fault in faults:
        if fault not in FAULTS:
            raise UsageError(f"The scripted engine has no fault {fault!r}. {suggest(fault, list(FAULTS))}")
    return faults


def platform_values(recipe: Recipe) -> dict[str, str]:
    """The placeholders that name a package for this machine."""
    arm = platform.machine().lower() in ("arm64", "aarch64")
    return {
        "version": recipe.version,
        "os": "windows" if sys.platform == "win32" else sys.platform,
        "arch": "arm64" if arm else "x64",
        "cpu": "aarch64" if arm else "x64",
        "exe": ".exe" if sys.platform == "win32" else "",
    }


async def install(spec: str) -> Path | None:
    """Put an engine into the cache unless it is there, and give its node_modules. None if it needs no install."""
    return await install_choice(choose(spec))


async def install_choice(choice: Choice) -> Path | None:
    if choice.own or not choice.recipe.npm:
        return None
    packages = fill(choice.recipe.npm, platform_values(choice.recipe))
    digest = hashlib.sha256(json.dumps(packages).encode()).hexdigest()[:8]
    return await cache.npm_install(f"engines/{choice.name}-{digest}", packages)
