"""What a plugin costs, beside the same host without it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

Measure = Literal[
    "start_seconds",
    "start_processor_seconds",
    "memory_bytes",
    "system_handles",
    "own_handles",
    "request_tokens",
    "prompt_lines_changed_between_turns",
    "prompt_lines_changed_by_restart",
]


class _Look(NamedTuple):
    label: str
    pattern: str = "{:,.0f}"
    divisor: int = 1


LOOKS: dict[Measure, _Look] = {
    "start_seconds": _Look("time to start", "{:.1f} s"),
    "start_processor_seconds": _Look("processor time to start", "{:.1f} s"),
    "memory_bytes": _Look("memory after the start", "{:,.0f} MB", 1_000_000),
    "system_handles": _Look("open files and connections"),
    "own_handles": _Look("its timers, watchers, servers and programs"),
    "request_tokens": _Look("tokens in each request", "about {:,.0f}"),
    "prompt_lines_changed_between_turns": _Look("lines of the system prompt that change between turns"),
    "prompt_lines_changed_by_restart": _Look("lines of the system prompt that change after a restart"),
}


class CostFigure(msgspec.Struct, frozen=True, kw_only=True):
    """`value` is with the plugin, and `control` without it, if that could be measured.

    It `stands_out` if the difference is beyond the measure's noise, and large enough for users to notice.
    """

    plugin: str = ""
    host: str = ""
    measure: Measure
    value: float
    control: float | None = None
    stands_out: bool = False
    detail: str = ""

    @property
    def texts(self) -> tuple[str, str, str]:
        """What was measured, the value and the control."""
        label, pattern, divisor = LOOKS[self.measure]
        control = "unknown" if self.control is None else pattern.format(self.control / divisor)
        return label, pattern.format(self.value / divisor), control

    @property
    def sentence(self) -> str:
        label, value, control = self.texts
        parts = [f"{label}: {value}", *[f", against {control} without the plugin"] * bool(self.control)]
        return "".join([*parts, *[f". {self.detail}"] * bool(self.detail)])


def tables(figures: Iterable[CostFigure]) -> dict[str, list[list[str]]]:
    """One for each plugin and host, as rows of text."""
    found: dict[str, list[list[str]]] = {}
    for each in sorted(figures, key=lambda each: (each.plugin, each.host, list(LOOKS).index(each.measure))):
        rows = found.setdefault(f"what {each.plugin} costs on dsh {each.host}", [["", "with it", "without it", ""]])
        rows.append([*each.texts, " ".join([*["Stands out."] * each.stands_out, each.detail]).strip()])
    return found
