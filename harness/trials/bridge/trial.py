"""The stages of the routing suite, for a plugin whose config names the preset of its bridge."""

import re
from collections.abc import AsyncIterator

from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Subject, Trial
from harness.steps.context import Context
from harness.trials.bridge.keys import BridgeKeys
from harness.trials.bridge.routing import RESTART, AcrossRestart

# An ACP library, or a method that only an ACP client sends.
SPEAKS_ACP = re.compile(r"""@agentclientprotocol/sdk|@zed-industries/agent-client-protocol|["'`]session/new["'`]""")
UNTESTED = """\
this plugin looks like a bridge to an ACP engine, and its routing was not tested: the native model may answer in the \
engine's place. To test it, give your bridge's row the engine, and name its preset, in dsh-e2e.yaml:
  rows:
    YOUR-ROW: {command: "${engine.command}", args: "${engine.args}"}
  bridge:
    preset: YOUR-PRESET"""


class BridgeTrial(Trial):
    name = "bridge"
    cost = 5

    def __init__(self, keys: BridgeKeys | None) -> None:
        self._keys = keys

    def why_idle(self, subject: Subject) -> str:
        return "" if self._keys else "the config names no `bridge.preset`"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        assert self._keys
        sessions, restart = AcrossRestart(self._keys), Stage("restart the host", [RESTART])
        for stage in (*sessions.before(), restart, *sessions.after(restart)):
            yield stage

    def summary(self, context: Context) -> str:
        return "who answers each kind of session, also after a restart"


async def looks_like_a_bridge(context: Context) -> bool:
    code = (text for name, text in (await context.sources()).items() if not name.lower().endswith(".md"))
    return any(map(SPEAKS_ACP.search, code))
