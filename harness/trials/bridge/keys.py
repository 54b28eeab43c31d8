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
    """The preset that must reach the engine that ${engine.command} and ${engine.args} start."""
    contract: Literal["dsh-multi-acp"] | None = None
    """The bridge takes that plugin's config keys, reads its connector store and serves its commands route."""
    tools: list[Name] | None = None
    """Exactly the host's tools that the preset has. `bash` stands for `pwsh` on Windows."""
    second_preset: Name | None = None
    """A preset for a second engine entry, also with ${engine.*}. Not needed with `contract`."""
    timeout_preset: Name | None = None
    """A preset for an engine entry whose prompts time out after a few seconds. Not needed with `contract`."""
    without: list[Feature] = Field(default_factory=list)
    """What the bridge does not have. The bridge suite leaves those tests out, and the report says so."""
    has: list[MayBeAbsent] = Field(default_factory=list)
    """What the bridge claims. Any other of these features that it lacks is reported as absent, and does not fail."""
    trace: Name | None = None
    """A trace.log in dsh-multi-acp's format, under DSH_HOME. Its fallback reasons are added to failures."""
