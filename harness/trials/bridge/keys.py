"""The `bridge` key of dsh-e2e.yaml."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from harness.system.documents import Section
from harness.trials.bridge.carried.turns import InTurn

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Feature = Literal[
    "tools", "second-engine", "timeout", "mcp", "mcp-filters", "commands",
    InTurn, "two-sessions", "login", "slow-start", "revival", "replay", "shutdown",
]  # fmt: skip
MayBeAbsent = Literal["permissions", "images", "files", "thoughts", "plans", "fs", "terminal", "login"]


class BridgeKeys(Section):
    preset: Name
    """The preset whose sessions must reach the engine that `${engine.command}` and `${engine.args}` start."""
    contract: Literal["dsh-multi-acp"] | None = None
    """Give this if the bridge has the config keys, the connector store and the commands route of dsh-multi-acp."""
    tools: list[Name] | None = None
    """The exact list of the host's tools that the preset has.

    On Windows, `bash` stands for `pwsh`. Without this key, any file, shell and skill tool will do.
    """
    second_preset: Name | None = None
    """The preset of a second engine, which `${engine.command}` starts too. You do not need it with `contract`."""
    timeout_preset: Name | None = None
    """The preset of an engine whose prompts time out after a few seconds. You do not need it with `contract`."""
    without: list[Feature] = Field(default_factory=list)
    """The features that the bridge does not have. The bridge suite leaves their tests out, and the report says so."""
    has: list[MayBeAbsent] = Field(default_factory=list)
    """The optional features that the bridge must have. One that you do not list may be absent without failing."""
    trace: Name | None = None
    """The path, under `DSH_HOME`, of a trace log in dsh-multi-acp's format.

    A failure quotes its reasons for falling back to the host's model.
    """
