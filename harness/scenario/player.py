"""Take a scenario's steps on a rig. What the results mean for the run is the caller's business."""

import contextlib
import dataclasses
from collections.abc import AsyncGenerator, AsyncIterator
from typing import TYPE_CHECKING

from harness.checks import export, page, turn
from harness.checks.result import Result
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Step as Answer
from harness.drivers.packages.pack import pack
from harness.drivers.rig import Rig
from harness.evidence.turn import Turn
from harness.expectations.steps import ask_route, call_rpc
from harness.run.case import result_of
from harness.scenario import step_keys as keys
from harness.scenario.judging import ask_witness, judge
from harness.scenario.track import Track, missing
from harness.system.errors import Halt
from harness.system.placeholders import fill
from harness.system.redaction import keep_secrets_in

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage


class Player:
    """`plugin` is the plugin under test, which `add` and `remove` mean when they name none."""

    def __init__(self, rig: Rig, plugin: str | None = None) -> None:
        self.rig = rig
        self.plugin = plugin
        # The host takes up a changed profile some time later, and sends no event when it has.
        self.reloading = False
        self._tracks: dict[str, Track] = {}
        self._named: dict[str, Track] = {}
        self._current: Track | None = None
        self._page: DshPage | None = None

    @property
    def track(self) -> Track:
        return self._current or missing("a session")

    @property
    def page(self) -> "DshPage":
        return self._page or missing("a page")

    async def boot(self) -> list[Result]:
        """Start a host that has never run. Gives its failure, if it does not come up."""
        try:
            if not hasattr(self.rig, "host"):
                await self.rig.start()
        except Halt as halt:
            return [result_of(halt)]
        return []

    async def play(self, step: keys.Step) -> list[Result]:
        """Give the step's results, up to the first that is no pass."""
        results: list[Result] = []
        if self._current:
            self.rig.placeholders["session"] = self._current.session.id
        try:
            async with contextlib.aclosing(self._take(step)) as taken:
                async for result in taken:
                    results.append(result)
                    if not result.ok:
                        break
        except Halt as halt:
            results.append(result_of(halt))
        finally:
            self.rig.placeholders.pop("session", None)
        return results

    async def finish(self) -> None:
        """Mend the engine and end the turns that are still stalled, so that the host can serve another scenario."""
        if hasattr(self.rig, "engine"):
            self.rig.engine.misbehave(*self.rig.engine.choice.faults)
        for track in self._tracks.values():
            if track.stalled and self.rig.running:
                with contextlib.suppress(Halt):
                    await self._cancel(track)

    async def _take(self, step: keys.Step) -> AsyncGenerator[Result]:
        host = self.rig.host
        needs_no_host = isinstance(step, keys.Restart | keys.Kill | keys.Add | keys.Remove | keys.Patch)
        # A restart must not cover up a crash that nobody has reported.
        if not host.running and not (needs_no_host and host.exit_explained):
            host.exit_explained = True
            raise Halt("turn.host_alive", f"the host has exited with code {host.process.returncode}\n{host.log_end()}")
        match step:
            case _ if needs_no_host:
                await self._change_host(step)
            case keys.New():
                self._current = None
                self._go_to(await self.rig.session(step.new))
                if step.name:
                    self._named[step.name] = self.track
            case keys.Use():
                self._current = self._find(step.use)
            case keys.Switch():
                await self.track.session.select_preset(step.switch)
            case keys.Prompt():
                async for result in self._prompt(step):
                    yield result
            case keys.Cancel():
                yield turn.ended_as(await self._cancel(self.track), "aborted")
            case keys.Export():
                yield export.downloads(await self.track.session.export())
            case keys.Rpc():
                yield await call_rpc(self.rig, step)
            case keys.Route():
                yield await ask_route(self.rig, step)
            case keys.Witness():
                yield await ask_witness(self.rig, self.track)
            case keys.Misbehave():
                self.rig.engine.misbehave(*step.misbehave)
            case keys.ExpectStep():
                async for result in judge(self, step.expect):
                    yield result
            case _:
                async for result in self._in_page(step):
                    yield result

    async def _change_host(self, step: keys.Step) -> None:
        rig = self.rig
        match step:
            case keys.Add():
                await rig.add_plugin(step.add or self.plugin or "")
            case keys.Remove():
                await rig.remove_plugin(step.remove or (await pack(self.plugin or "")).name)
            case keys.Patch():
                keep_secrets_in(step.patch)
                rig.edit_patch([*rig.profile.patch_entries(), *step.patch])
            case _:
                await self._start_again(step)
        self.reloading = not isinstance(step, keys.Restart | keys.Kill)

    async def _start_again(self, step: keys.Step) -> None:
        rig, build = self.rig, self.rig.build
        await rig.close_pages()
        self._page = None
        await (rig.kill() if isinstance(step, keys.Kill) else rig.stop())
        for track in self._tracks.values():
            if track.stalled:
                track.said.append((track.stalled.script.prompt, ""))
            track.stalled, track.cold = None, True
        if isinstance(step, keys.Restart) and not step.repairs:
            rig.build, rig.altered = dataclasses.replace(build, repairs=()), True
        try:
            await rig.start()
        finally:
            rig.build = build

    async def _prompt(self, step: keys.Prompt) -> AsyncIterator[Result]:
        track = self.track
        pending = await track.session.prompt(self._text(step.prompt), *self._answers(step), optional=not step.replies)
        if step.stalls:
            await pending.reached_last_step()
            track.stalled = pending
        else:
            for result in self._ended(step, await pending.ended()):
                yield result

    async def _cancel(self, track: Track) -> Turn:
        pending, track.stalled = track.stalled or missing("a running turn"), None
        await track.session.cancel()
        track.add(ended := await pending.ended())
        return ended

    async def _in_page(self, step: keys.Step) -> AsyncIterator[Result]:
        match step:
            case keys.Page():
                await self.rig.close_pages()
                self._page = await self.rig.page(language=step.page, wait=False)
                yield page.boots(await self.page.state())
            case keys.Pick():
                await self.page.pick_preset(step.pick)
            case keys.Click():
                await self.page.click(step.click)
                return
            case keys.Open():
                await self.page.open_session(self._find(step.open).session)
        self._go_to(await self.page.session())
        if isinstance(step, keys.Download):
            yield export.downloads(await self.page.download_log())
            with self.page.acting("close the download's dialog"):
                await self.page.raw.keyboard.press("Escape")
        elif isinstance(step, keys.Send):
            self.rig.placeholders["session"] = self.track.session.id
            ended = await self.page.send(self._text(step.send), *self._answers(step), optional=not step.replies)
            for result in self._ended(step, ended):
                yield result

    def _ended(self, step: keys.TurnStep, ended: Turn) -> list[Result]:
        self.track.add(ended)
        results = [] if step.ends == "any" else [turn.ended_as(ended, step.ends)]
        # A turn that breaks off leaves replies unused, and the host asks again after some errors.
        if (problems := self.rig.model.take_problems()) and step.ends == "completed":
            results.append(turn.followed_script(problems))
        return results

    def _answers(self, step: keys.TurnStep) -> list[Answer]:
        return [reply.scripted(self.rig.placeholders) for reply in step.replies]

    def _text(self, text: str) -> str:
        return str(fill(text, self.rig.placeholders))

    def _go_to(self, session: Session) -> None:
        self._current = self._tracks.setdefault(session.id, Track(session))

    def _find(self, name: str) -> Track:
        return self._named.get(name) or missing(f"the session {name!r}")
