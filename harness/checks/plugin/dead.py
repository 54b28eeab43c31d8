"""What of a plugin can never run, or never runs well? An author may have meant it, so these give only reasons."""

import difflib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.evidence.contribution import Callback, Catalogue, Runs
from harness.evidence.guard import Outside
from harness.evidence.plugin_host import HomeReads, Part

# The host's catalogue leaves out the events of its framework.
UNLISTED_EVENTS = ("cordis/", "internal/", "loader/")
# No two events of the host are this much alike.
SAME_BUT_FOR_A_SLIP = 0.92
SIMILAR = 0.7
# So many runs in a row are no coincidence.
SEVERAL = 3
# What an older host read in DSH_HOME, and what has taken its place.
FORMER_PLACES = {".agent-presets": "Since dsh 0.2, a preset is a row of the plugin's patch."}
COMPANION = "If another plugin {} it, name that under `companions` in dsh-e2e.yaml."


class DeadListener(NamedTuple):
    """`meant` is the event whose name it misspells, if it does."""

    listener: Callback
    reason: str
    meant: str = ""


def dead_listeners(
    callbacks: Sequence[Callback], host: Catalogue, can_send: Callable[[str], bool]
) -> Iterator[DeadListener]:
    """The host takes a listener for any name. `can_send` says whether an installed plugin's code can send an event."""
    listeners, known = [each for each in callbacks if each.kind == "hook"], {*host.events, *host.sent}
    living = [each for each in listeners if each.name in known]
    for each in listeners:
        if each.run_count or each.name in known or each.name.startswith(UNLISTED_EVENTS) or "." in each.name:
            continue
        slips = difflib.get_close_matches(each.name, known, 1, SAME_BUT_FOR_A_SLIP)
        if not (slips or host.events):
            continue
        if any(_is_twin(each, other) or other.name in slips for other in living) or can_send(each.name):
            continue
        lines = [f"it can never run, as the host has no such event{_similar(each.name, known)}", each.source_line]
        yield DeadListener(each, "\n".join([*lines, *[COMPANION.format("sends")] * (not slips)]), "".join(slips))


def _is_twin(one: Callback, other: Callback) -> bool:
    """A plugin that serves several hosts listens with one function for the event's old name and its new one."""
    return bool(one.function and one.function == other.function) or (one.file, one.site) == (other.file, other.site)


def _similar(name: str, known: Collection[str]) -> str:
    return "".join(f", but it has {each}" for each in difflib.get_close_matches(name, known, 1, SIMILAR))


def waiting_part(part: Part, host: Catalogue | None) -> tuple[str, bool]:
    """Why it has not run, and whether it is dead. It is not if the host has its services in another profile."""
    unknown = [name for name in part.waits_for if host and host.services and name not in host.services]
    reason = f"it waits for the service {', '.join(unknown or part.waits_for)}, which nothing provides"
    if not (host and unknown):
        return reason, False
    lack = f"The host has no such service{_similar(unknown[0], host.services)}. {COMPANION.format('provides')}"
    return "\n".join(filter(None, [reason, part.source_line, lack])), True


def always_troubled(callback: Callback) -> Runs | None:
    """Its runs for one subject, if each of them met an error. The latest may not have got that far yet."""
    return next((each for each in callback.runs if each.troubled >= max(SEVERAL, each.count - 1)), None)


def unread_files(
    written: Mapping[str, Outside], reads: HomeReads, *, for_others: Collection[str]
) -> Iterator[tuple[str, str]]:
    """The entries of DSH_HOME that a plugin has filled for a host that does not look there, each with the reason.

    `written` has its latest write to each. Those `for_others` hold copies of its own files, or all that it gives.
    """
    for entry, write in written.items():
        is_unused = entry in for_others and entry not in reads.plugins
        if entry not in reads.host and (is_unused or entry in FORMER_PLACES):
            lines = ["the plugin puts it there, and this host never looks at it", write.place, FORMER_PLACES.get(entry)]
            yield entry, "\n".join(filter(None, lines))
