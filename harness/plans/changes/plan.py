"""A check that also compares the plugin: with its old version, and with itself on the host before this one."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from harness.checks.changes import verdict
from harness.checks.changes.comparison import Compared, compare
from harness.checks.result import cause_of
from harness.drivers.packages.older import older_source
from harness.drivers.packages.profile import packed
from harness.evidence.behaviour import Difference, Part, Play
from harness.plans.changes.control import Control, bare_play
from harness.plans.changes.version import Version, identity, toured
from harness.plans.check.plan import Checked, run_check, trials_of
from harness.plans.config.settings import Settings
from harness.report.differences import PICTURES
from harness.report.model import Comparison
from harness.report.terminal import first_line
from harness.run.case import Case
from harness.run.pool import Starter
from harness.system import progress
from harness.system.errors import Halt

# What a screen shows on arrival does not depend on timing, so it is not worth a second visit.
STEADY = ("added", "removed", "controls", "text")
HAD_IT = {
    True: "The old version has this too.",
    False: "This is new: the old version does not show it.",
    None: "This was not tried on the old version.",
}


async def check_and_compare(settings: Settings, start: Starter, case: Case) -> None:
    """Each control is played once before the check, so that the clock of the check lies between its two plays."""
    chosen = [trial.name for trial in trials_of(settings)]
    parts: list[Part] = ["calls", "screens"] if "screens" in chosen else ["calls"]
    controls: list[Control] = []
    # The check reports a plugin that cannot be packed.
    with contextlib.suppress(Halt):
        if settings.against:
            old = await older_source(settings.against, await packed(str(settings.config.plugin)))
            control = Control(replace(settings, plugin=old), start, settings.against, parts, calls="calls" in chosen)
            control.refusal = "" if old else "it does not have this plugin"
            controls.append(control)
    if older := await start.on_host_before():
        controls.append(Control(settings, older, f"dsh {older.build.name}", parts, calls="calls" in chosen))
    if not controls:
        await run_check(settings, start, case)
        return

    async def compare_all(checked: Checked | None) -> None:
        new = Version(settings, start, checked.plan, checked.subject) if checked else None
        for control in controls:
            await _Comparing(settings, case, control, new, is_of_hosts=control.start is not start).run(parts, chosen)

    try:
        for control in (each for each in controls if not each.refusal):
            await control.prepare()
        await run_check(settings, start, case, then=compare_all)
    finally:
        for control in controls:
            control.close()


@dataclass
class _Comparing:
    """One comparison. `new` is None if the plugin under test did not start."""

    settings: Settings
    case: Case
    control: Control
    new: Version | None
    is_of_hosts: bool

    async def run(self, parts: Sequence[Part], chosen: Sequence[str]) -> None:
        case, control = self.case, self.control
        name = control.name if self.is_of_hosts or not control.number else f"{control.name} ({control.number})"
        comparison = Comparison(plugin=case.plugin or "", host=case.host, against=name)
        differences = list(self._of_starting(comparison))
        for part in parts if self.new and not control.refusal else ():
            differences += await self._compare(part, comparison)
        comparison.gaps += control.record.gaps
        comparison.gaps += [f"the {part}, as that trial was left out" for part in self._left_out(chosen)]
        if self.is_of_hosts:
            comparison.old_host = control.start.build.name
            if self.new and control.record.bare and (bare := await bare_play(self.new)):
                comparison.of_bare_hosts = compare([control.record.bare], [bare]).differences
        else:
            await self._say_what_is_old()
        place = {"plugin": comparison.plugin, "host": case.host, "against": name}
        differences = [msgspec.structs.replace(each, **place) for each in differences]
        case.report.comparisons.append(comparison)
        case.report.differences += differences
        if self.settings.strict:
            case.record(verdict.none_differs(differences, comparison.failures, name))

    def _left_out(self, chosen: Sequence[str]) -> list[str]:
        has_page = bool(self.new and self.new.subject.package.client)
        return [part for part in ("calls", "screens")[: 1 + has_page] if part not in chosen]

    def _of_starting(self, comparison: Comparison) -> Iterator[Difference]:
        refusal, problems = self.control.refusal, self.case.problems
        if refusal:
            comparison.failures.append(f"all that it does, as {self.control.name} could not be run: {refusal}")
            if self.new and self.control.is_broken:
                yield Difference(kind="plugin", name=comparison.plugin, what="start", before=refusal, after="it starts")
        elif not self.new:
            comparison.failures.append("all that it does, as the plugin did not start")
            if failures := [each for each in problems if each.verdict == "fail"]:
                why = first_line(failures[-1])
                yield Difference(kind="plugin", name=comparison.plugin, what="start", before="it starts", after=why)

    async def _compare(self, part: Part, comparison: Comparison) -> list[Difference]:
        """Each further play is made only while something differs, as it can only take differences away."""
        olds, news = self.control.record.plays.get(part, []), [await self._play_new(part)]
        if failure := next((each.failure for each in (*news, *olds[:1]) if each.failure), ""):
            what = "the screens" if part == "screens" else "some contributions, calls and turns"
            comparison.failures.append(f"{what}: {failure}")
            if part == "screens":
                return []
        compared = self._compared(olds, news)
        if compared.differences and (len(olds) < 2 or compared.may_be_the_clock):
            await self.control.play(part)
            compared = self._compared(olds, news)
            if len(olds) < 2 or (olds[-1].failure and not failure):
                comparison.failures.append(f"the {part} with their noise left out, as the second play broke off")
        if compared.may_be_the_clock or any(
            part == "calls" or each.what not in STEADY for each in compared.differences
        ):
            news.append(await self._play_new(part, again=True))
            compared = self._compared(olds, news)
        comparison.gaps += compared.gaps
        shared = [each for key, each in news[0].occasions.items() if key in olds[0].occasions]
        comparison.calls += sum(each.doing == "called" for each in shared)
        comparison.screens += len({each.screen for each in shared if each.screen})
        return [self._with_pictures(each, olds[0], news[0]) for each in compared.differences]

    def _compared(self, olds: Sequence[Play], news: Sequence[Play]) -> Compared:
        assert self.new
        versions = [(self.control.number, self.new.subject.package.version)]
        versions += [(self.control.start.build.version, self.new.start.build.version)]
        olds, news = ([first, *(each for each in rest if not each.failure)] for first, *rest in (olds, news))
        compared = compare(olds, news, [pair for pair in versions if pair[0] != pair[1]])
        if self.is_of_hosts:
            # Most of these are the host's own doing, and no bare play tells which.
            compared.differences = [each for each in compared.differences if not _is_mostly_the_hosts(each)]
        return compared

    async def _play_new(self, part: Part, *, again: bool = False) -> Play:
        """The check itself has visited the screens once."""
        assert self.new
        if part == "calls":
            with progress.working("compare", f"play the calls of {self.control.name}"):
                return await self.new.play_calls(self.control.record.script)
        if again:
            with progress.working("compare", "visit the screens again"):
                return (await self.new.play_screens())[0]
        rig = next((each for each in self.case.rigs if toured(each, self.new.subject.package.name)), None)
        trouble = next((first_line(each) for each in self.case.problems if each.trial == "screens"), "")
        return self.new.screens_seen(rig, self.case.report.contributions, trouble)

    def _with_pictures(self, difference: Difference, old: Play, new: Play) -> Difference:
        examples = []
        for example in difference.examples:
            pictures = [play.pictures[key] for play, key in zip((old, new), example.pictures, strict=False)]
            examples.append(msgspec.structs.replace(example, pictures=tuple(filter(None, map(self._keep, pictures)))))
        return msgspec.structs.replace(difference, examples=tuple(examples))

    def _keep(self, picture: bytes) -> str:
        """Give its name in the run's folder."""
        name = f"{PICTURES}/{hashlib.sha256(picture).hexdigest()[:16]}.jpg"
        with contextlib.suppress(OSError):
            if self.case.folder:
                (self.case.folder.parent / PICTURES).mkdir(parents=True, exist_ok=True)
                (self.case.folder.parent / name).write_bytes(picture)
                return name
        return ""

    async def _say_what_is_old(self) -> None:
        """Only a trial that has found something is run on the old version. What has no trial was read in the code."""
        report, trials = self.case.report, {str(trial.name): trial for trial in trials_of(self.settings)}

        async def had(trial: str, *found: str) -> bool | None:
            if not set(found).isdisjoint(self.control.record.findings.get("opening", [])):
                return True
            if not (self.new and trial):
                return None if self.control.refusal else False
            findings = await self.control.findings_of(trials[trial]) if trial in trials else None
            return None if findings is None else not set(found).isdisjoint(findings)

        for at, entry in enumerate(report.checks):
            if entry.verdict == "fail":
                message = f"{entry.message}\n{HAD_IT[await had(entry.trial, identity(entry), cause_of(entry))]}"
                report.checks[at] = msgspec.structs.replace(entry, message=message)
        for at, each in enumerate(report.contributions):
            if each.state == "suspect":
                trial = self.case.suspected_by.get((each.kind, each.name), "")
                reason = f"{each.reason}\n{HAD_IT[await had(trial, identity(each))]}"
                report.contributions[at] = msgspec.structs.replace(each, reason=reason)


def _is_mostly_the_hosts(difference: Difference) -> bool:
    return difference.kind == "host" or (difference.kind == "cost" and difference.name.startswith("memory"))
