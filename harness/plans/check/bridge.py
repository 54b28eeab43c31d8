"""What `check` does for a plugin that is a bridge to an ACP engine, or looks like one."""

import re
from collections.abc import Iterator

from harness.plans.bridge.routing import AcrossRestart
from harness.plans.bridge.subject import ENGINE, subject_of
from harness.plans.config.settings import CONFIG_NAME, Settings
from harness.run.plan import Stage
from harness.steps.context import Context

# An ACP library, or a method that only an ACP client sends.
SPEAKS_ACP = re.compile(r"""@agentclientprotocol/sdk|@zed-industries/agent-client-protocol|["'`]session/new["'`]""")
UNTESTED = f"""\
this plugin looks like a bridge to an ACP engine, and its routing was not tested: the native model may answer in the \
engine's place. To test it, give your bridge's row the engine, and name its preset, in {CONFIG_NAME}:
  rows:
    YOUR-ROW: {{command: "${{engine.command}}", args: "${{engine.args}}"}}
  bridge:
    preset: YOUR-PRESET"""


class Routing:
    """The stages of the routing suite, around the restart that `check` makes anyway. None without `bridge.preset`."""

    def __init__(self, settings: Settings, needs: list[Stage]) -> None:
        self._is_given_engine = ENGINE in settings.subject.key()
        self._sessions = AcrossRestart(subject_of(settings).keys, needs) if settings.config.bridge else None

    def before(self) -> list[Stage]:
        return self._sessions.before() if self._sessions else []

    def after(self, restart: Stage) -> Iterator[Stage]:
        return self._sessions.after(restart) if self._sessions else iter(())

    async def note_if_untested(self, context: Context) -> None:
        if not self._sessions and (self._is_given_engine or await looks_like_a_bridge(context)):
            context.note(UNTESTED)


async def looks_like_a_bridge(context: Context) -> bool:
    code = (text for name, text in (await context.sources()).items() if not name.lower().endswith(".md"))
    return any(map(SPEAKS_ACP.search, code))
