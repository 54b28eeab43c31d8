"""One write fails, and the host is killed in mid-use. The plugin must come back with its data and its settings."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.checks import contributions, judge
from harness.drivers.exercise.values import WORD
from harness.drivers.exercise.variations import free_texts
from harness.drivers.host import observer
from harness.evidence.calls import Call, Input
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.settings import SettingsChanger
from harness.steps.calls.stored import stored_files
from harness.steps.context import Context
from harness.steps.host import start_again
from harness.system import pointers
from harness.system.waiting import until

# Time for a plugin that saves a little after a change.
SAVING_SECONDS = 3
MOST_WRITERS, MOST_READERS = 4, 12


@dataclass(frozen=True)
class Keepsake:
    """A text that one call has stored, and that another shows."""

    text: str
    writer: Call
    reader: Input


class Durability:
    def __init__(self, context: Context, explorer: Explorer, changer: SettingsChanger) -> None:
        self._context, self._explorer, self._changer = context, explorer, changer
        self._files_at_first = stored_files(context.rig.home)
        self._made = 0

    @property
    def has_something_to_lose(self) -> bool:
        return bool(self._changer.changes) or stored_files(self._context.rig.home) != self._files_at_first

    async def fail_a_write_and_kill(self, regulars: Sequence[Call]) -> None:
        """The kill comes between two calls. One in the middle of a write would give another result in each run."""
        keepsake = await self._store_something(regulars)
        for writer in list({call.input.target: call for call in regulars if call.writes}.values())[:MOST_WRITERS]:
            await self._fail_a_write(writer)
        if keepsake and not await self._is_shown(keepsake):
            keepsake = await self._store_something(regulars)
        await self._changer.renew()
        was_saved = await self._has_saved(keepsake)
        await self._restart(kill=True)
        has_lost_data = keepsake and not await self._is_shown(keepsake)
        if has_lost_data or any((await self._changer.lost()).values()):
            # A plugin may save only when the host ends in order.
            keepsake = await self._store_something(regulars) if has_lost_data else None
            await self._changer.renew()
            await self._restart(kill=False)
            if keepsake and await self._is_shown(keepsake):
                self._report_loss(keepsake, was_saved=was_saved)
            elif keepsake and was_saved:
                shown = keepsake.writer.shown
                self._suspect(keepsake.writer, f"what it has written to disk is not shown after a restart: {shown}")
        await self._judge_settings()

    async def _send(self, given: Input) -> Call | None:
        return await self._explorer.send(self._explorer.targets[given.target], given, again=True)

    async def _store_something(self, regulars: Sequence[Call]) -> Keepsake | None:
        worked = [call for call in regulars if judge.did_its_work(call)]
        writers = [call for call in worked if _plain_texts(call.input) and call.input.value.get("method") != "GET"]
        readers = [call.input for call in worked if not call.writes and call.input.value.get("method", "GET") == "GET"]
        for writer in sorted(writers, key=lambda call: not call.writes)[:MOST_WRITERS]:
            self._made += 1
            text = f"{WORD} keepsake{self._made}"
            made = await self._send(writer.input.putting(_plain_texts(writer.input)[0], text, "schema"))
            for reader in readers[:MOST_READERS] if made and judge.did_its_work(made) else ():
                if made and await self._is_shown(keepsake := Keepsake(text, made, reader)):
                    return keepsake
        return None

    async def _is_shown(self, keepsake: Keepsake) -> bool:
        read = await self._send(keepsake.reader)
        return bool(read and keepsake.text in read.answer.whole)

    async def _has_saved(self, keepsake: Keepsake | None) -> bool:
        rig = self._context.rig

        def is_on_disk() -> bool:
            return not keepsake or any(keepsake.text.encode() in _content(path) for path in stored_files(rig.home))

        was_saved = await until(is_on_disk, SAVING_SECONDS)
        await until(lambda: observer.is_idle(rig, 1), 1)
        return was_saved

    async def _fail_a_write(self, writer: Call) -> None:
        """The same call has to work before and after it, which it does not if one failure breaks a queue for good."""
        if not ((before := await self._send(writer.input)) and judge.did_its_work(before) and before.writes):
            return
        failed = await self._send(writer.input.but(condition="full disk"))
        if not (failed and any(each.outcome == "injected" for each in failed.outside)):
            return
        if not (after := await self._send(writer.input)) or (judge.did_its_work(after) and after.writes):
            return
        if not (result := contributions.recovers(failed, after)):
            self._explorer.examiner.fail(writer.input.target, result)
        elif not judge.did_its_work(after):
            self._suspect(
                after, f"after one write has failed, it refuses what worked before: {after.answer.text[:200]}"
            )

    def _suspect(self, call: Call, reason: str) -> None:
        self._explorer.examiner.suspect(call.input.target, reason)

    async def _restart(self, *, kill: bool) -> None:
        await start_again(self._context, kill=kill)
        await self._context.rig.guard.switch_on()
        self._explorer.examiner.history.add("kill" if kill else "restart")

    def _report_loss(self, keepsake: Keepsake, *, was_saved: bool) -> None:
        target = self._explorer.examiner.targets[keepsake.writer.input.target]
        loss = "what it stored survives an orderly restart, and is lost when the host is killed"
        if was_saved:
            self._explorer.examiner.fail(
                keepsake.writer.input.target, contributions.data_lost(target, loss, keepsake.writer)
            )
        else:
            self._suspect(keepsake.writer, f"{loss}: nothing was on disk after {SAVING_SECONDS} s")

    async def _judge_settings(self) -> None:
        lost, context = await self._changer.lost(), self._context
        if lost:
            context.record(
                contributions.settings_kept(
                    [line for lines in lost.values() for line in lines], "after a restart"
                ).showing("contained")
            )
        for name, lines in lost.items():
            context.mark(
                "setting",
                name,
                "fail" if lines else "ok",
                "lost after a restart" if lines else "changed, used, and kept after a restart",
            )


def _plain_texts(given: Input) -> list[str]:
    return [at for at in free_texts(given) if at != "/path" and WORD in pointers.get(given.value, at)]


def _content(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        return path.read_bytes()
    return b""
