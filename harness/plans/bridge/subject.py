"""Which bridge the routing and bridge suites test, and the host profiles that they need for it."""

import functools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from harness.drivers.host.profile import Profile
from harness.evidence.acp import dig
from harness.plans.config.settings import CONFIG_NAME, Settings
from harness.system.documents import Document
from harness.system.errors import Unavailable
from harness.system.paths import PLUGINS
from harness.trials.bridge.keys import BridgeKeys

REFERENCE = PLUGINS / "reference-bridge"
ENGINE = "${engine."
PROMPT_TIMEOUT_MS = 3000


@dataclass(frozen=True)
class Subject:
    keys: BridgeKeys
    profile: Profile
    settings: Settings
    is_reference: bool = False
    no_mcp_preset: str | None = None

    @property
    def preset(self) -> str:
        return self.keys.preset

    @property
    def plugin(self) -> str | None:
        """The bridge's source, if the config names it as the plugin under test."""
        return self.settings.config.plugin

    def on(self, engine: str) -> "Subject":
        return replace(self, profile=replace(self.profile, engine=engine))

    def equipped(self) -> "Subject":
        """With the tool probe and, where the contract tells us how to write them, the engines that the suite needs."""
        probed = replace(self, profile=self.profile | Profile(plugins=[PLUGINS / "tool-probe"]))
        if not self.keys.contract:
            return probed
        config, engine = self._contract_row()[1:]
        plain = {key: value for key, value in engine.items() if key not in ("mcp", "label")}
        second, hasty = plain | {"id": f"{engine['id']}-second"}, plain | {"id": f"{engine['id']}-hasty"}
        engines = [
            *config["engines"],
            second | {"mcp": "none"},
            hasty | {"promptTimeoutMs": PROMPT_TIMEOUT_MS},
        ]
        presets = {
            "second_preset": self.keys.second_preset or _preset(second),
            "timeout_preset": self.keys.timeout_preset or _preset(hasty),
        }
        # A list of the user's own servers cannot name the suite's. Whether MCP is on stays as the user wrote it.
        configured = probed.configured(
            engines=engines, **({"mcp": {"include": []}} if dig(config, "mcp", "include") else {})
        )
        return replace(configured, keys=self.keys.model_copy(update=presets), no_mcp_preset=_preset(second))

    def require(self, features: Collection[str]) -> None:
        """A test that the config does not equip is inconclusive, before any host starts."""
        contract = "set `bridge.contract: dsh-multi-acp` if the bridge takes that plugin's config keys"
        if "second-engine" in features and not self.keys.second_preset:
            remedy = f"name its preset in `bridge.second_preset`, {contract}, or add second-engine to `bridge.without`"
            raise Unavailable("routing.switch", "the config gives the bridge no second engine", remedy)
        if "timeout" in features and not self.keys.timeout_preset:
            remedy = f"name its preset in `bridge.timeout_preset`, {contract}, or add timeout to `bridge.without`"
            raise Unavailable("turn.error_shown", "the config gives the bridge no engine with a short timeout", remedy)
        if "mcp-filters" in features and not self.keys.contract:
            remedy = f"{contract}, or add mcp-filters to `bridge.without`"
            raise Unavailable("mcp.forwarded", "the config does not say how this bridge filters MCP servers", remedy)

    def configured(self, **changes: Any) -> "Subject":
        """With other values in the row of a bridge that follows the contract. A mapping keeps its other keys."""
        row, config, _ = self._contract_row()
        for key, value in changes.items():
            if isinstance(value, dict) and isinstance(config.get(key), dict):
                changes[key] = config[key] | value
        return replace(self, profile=self.profile | Profile(rows={row: {**config, **changes}}))

    @property
    def mcp_switched_off(self) -> str:
        """The setting by which the config gives the preset's engine no server of the store, if there is one."""
        if not self.keys.contract:
            return ""
        config, engine = self._contract_row()[1:]
        if engine.get("mcp") in ("none", False):
            return f"the `mcp` of the engine {engine['id']}"
        return "`mcp.enabled`" if False in (config.get("mcp"), dig(config, "mcp", "enabled")) else ""

    def _contract_row(self) -> tuple[str, Mapping[str, Any], dict[str, Any]]:
        """The id and config of the row that lists the preset's engine, and that engine's entry."""
        for row, config in self.profile.rows.items():
            engines = config.get("engines") if isinstance(config, dict) else None
            for engine in engines if isinstance(engines, list) else ():
                if isinstance(engine, dict) and _preset(engine) == self.preset:
                    return row, config, engine
        raise LookupError(self.preset)


def _preset(engine: Mapping[str, Any]) -> str:
    return f"acp-{engine.get('id')}"


def subject_of(settings: Settings) -> Subject:
    """The user's bridge if the config has `bridge.preset`, or else the reference bridge."""
    profile = settings.subject
    if not settings.config_path or not (keys := settings.config.bridge):
        if ENGINE in profile.key():
            cause = f"{settings.config_path} gives an engine to a plugin, but does not say which preset reaches it"
            raise Unavailable("routing.engine", cause, "add `bridge: {preset: ID}` to that file")
        return reference()
    if ENGINE not in profile.key():
        remedy = "give the bridge ${engine.command} and ${engine.args} as its engine, in `rows`, `files` or `env`"
        raise Document(settings.config_path).error(["bridge"], f"nothing starts an engine that we can watch: {remedy}.")
    subject = Subject(keys, profile, settings)
    try:
        subject.equipped()
    except LookupError:
        problem = f"under this contract the preset is acp-ID, but no row lists an engine for {keys.preset!r}"
        remedy = "Add it to the row's `engines`, or remove `contract`."
        raise Document(settings.config_path).error(["bridge", "contract"], f"{problem}. {remedy}") from None
    return subject


@functools.cache
def reference() -> Subject:
    return replace(subject_of(Settings(config_path=REFERENCE / CONFIG_NAME)), is_reference=True)
