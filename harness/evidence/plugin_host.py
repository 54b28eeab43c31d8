"""What a host shows of its plugins: composed rows, presets and tools."""

from typing import Any

import msgspec

from harness.evidence.contribution import Placed
from harness.evidence.model import ModelRequest, ToolSchema


class ComposedRow(msgspec.Struct, frozen=True):
    """A row of `--dump-config`. `owner` is the package whose patch inserted it."""

    id: str
    module: str
    owner: str
    config: Any = None


class Composition(msgspec.Struct, frozen=True):
    """`warnings` is what `--dump-config` wrote to stderr. `patched` holds (row, package that changed it)."""

    rows: list[ComposedRow]
    warnings: list[str]
    patched: list[tuple[str, str]] = []

    def row(self, id: str) -> ComposedRow | None:
        return next((row for row in self.rows if row.id == id), None)


class Part(Placed, frozen=True):
    """Something that a row started with `ctx.plugin` or `ctx.inject`, and that is not running."""

    row: str
    error: str = ""
    waits_for: list[str] = msgspec.field(default_factory=list)


class Runner(Placed, frozen=True):
    """Something that runs a row's code. It belongs to this `row`, or to none."""

    row: str


class HomeReads(msgspec.Struct, frozen=True):
    """The files and folders at the top of DSH_HOME in which the host, and any plugin, has tried to read."""

    host: list[str]
    plugins: list[str]


class Registry(msgspec.Struct, frozen=True):
    """The tools of one session. `hidden` are global ones in whose place the session has another."""

    visible: list[str]
    hidden: list[str]


class PresetRun(msgspec.Struct, frozen=True):
    """A new session of a preset and its first turn.

    `offered` maps each tool that the model got to its description. It is None if the scripted model was not asked.
    """

    preset: str
    refusal: str = ""
    turn_error: str = ""
    offered: dict[str, str] | None = None
    registry: Registry | None = None
    schemas: list[ToolSchema] = []

    @property
    def tools(self) -> set[str] | None:
        """Those behind run_code too."""
        return None if self.offered is None else {*self.offered, *(self.registry.visible if self.registry else ())}


class Baseline(msgspec.Struct, frozen=True):
    """What the host does without the plugin. `log` holds the lines of a session that ran in `root`.

    `request` is the first that the model got in that session.
    """

    composition: Composition
    dead_rows: list[str]
    parts: list[Part]
    presets: dict[str, PresetRun]
    home_files: list[str]
    leaves_processes: bool
    root: str
    log_name: str
    log: list[str]
    request: ModelRequest | None = None


class ClientBundle(msgspec.Struct, frozen=True):
    """What the loaded page knows of a plugin. `tokens` are the custom properties that anything in it defines."""

    boot_list: list[str] | None
    tokens: set[str]


class RowConfig(msgspec.Struct, frozen=True):
    """A running row's config as its patch gives it, and Schemastery's description of it if the row has one."""

    row: str
    config: Any
    schema: dict[str, Any] | None = None
