"""The order in which to use a screen's controls: follow what a click opens, and find the way back to the rest.

Words only choose the order here. They decide no verdict.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from harness.drivers.ui.reading import Handle

# These end the host or replace the plugin, on purpose.
DRASTIC = re.compile(
    r"\b(restart|reboot|shut ?down|quit|exit|uninstall|upgrade|update now|(log|sign) ?out)\b"
    r"|重启|关机|退出|卸载|升级|立即更新",
    re.IGNORECASE,
)
CLOSES = re.compile(
    r"^x$|[×✕]|close|cancel|back\b|dismiss|hide|collapse|later|skip|关闭|取消|返回|隐藏|收起|稍后|跳过", re.I
)
AGREES = re.compile(r"^(ok|okay|got it|done|continue|get started)\b|知道|好的|确定|完成|继续|开始使用", re.IGNORECASE)
SAVES = re.compile(r"^ok$|save|apply|submit|confirm|保存|应用|提交|确定|确认", re.IGNORECASE)
REMOVES = re.compile(r"delete|remove|clear|reset|disable|删除|移除|清|重置|禁用", re.IGNORECASE)
SWITCHES = ("checkbox", "radio", "switch")
FILLS = ("type", "choose", "nudge")
# A list of a hundred rows has a hundred buttons that look alike and run the same code.
MOST_ALIKE = 10
DEEPEST_WAY = 6


@dataclass
class _Known:
    """`opener` is the key of the control whose use last made it appear. `since` counts the uses before it first did."""

    handle: Handle
    since: int
    opener: str = ""


class Itinerary:
    """`used` are the keys of the controls that earlier visits to this document have used.

    `skipped` are the entries whose controls are left alone.
    """

    def __init__(self, used: Collection[str] = (), skipped: Collection[str] = ()) -> None:
        self._skipped = skipped
        self._used = set(used)
        self._known: dict[str, _Known] = {}
        self._shown: dict[str, Handle] = {}
        self._alike = Counter[tuple[str, str]]()
        self._steps = self._changes = 0
        # A control that changed nothing -> how many others had by then.
        self._idle: dict[str, int] = {}
        # A control that was used to get somewhere -> how many had been used by then.
        self._repeated: dict[str, int] = {}

    @property
    def waiting(self) -> list[Handle]:
        """Those that were seen and are still to be used."""
        return [known.handle for known in self._known.values() if self._is_new(known.handle)]

    def notice(self, handles: Sequence[Handle], after: Handle | None = None) -> None:
        """These are on the screen now."""
        usable = [each for each in handles if each.is_usable and each.entry not in self._skipped]
        before, self._shown = self._shown, {each.key: each for each in reversed(usable)}
        for key, handle in reversed(self._shown.items()):
            known = self._known.setdefault(key, _Known(handle, self._steps))
            if after and key not in before and not (known.opener or is_closer(after)):
                known.opener = after.key
        # What a switch has hidden, it brings back.
        for key in before.keys() - self._shown.keys() if after and after.role in SWITCHES else ():
            self._known[key].opener = after.key if after else ""

    def choices(self) -> list[Handle]:
        """The best first. Of these, the first that a user could reach is to be used."""
        shown = [self._shown[key] for key in self._known if key in self._shown]
        due = [each for each in shown if self._is_new(each) or self._idle.get(each.key, self._changes) < self._changes]
        due.sort(
            key=lambda each: (
                is_closer(each),
                each.gesture not in FILLS,
                -self._known[each.key].since,
                self._rank(each),
            )
        )
        ways = [*self._ways_back(), *filter(is_closer, shown if self.waiting else ())]
        return due + [each for each in ways if self._repeated.get(each.key, -1) < len(self._used)]

    def took(self, handle: Handle, *, has_changed: bool) -> None:
        key, was_new = handle.key, handle.key not in self._used
        self._steps, self._changes = self._steps + 1, self._changes + has_changed
        self._used.add(key)
        self._alike[handle.family, handle.handler] += was_new
        if not was_new and self._idle.pop(key, None) is None:
            self._repeated[key] = len(self._used)
        elif was_new and not has_changed and handle.gesture == "click":
            self._idle[key] = self._changes

    def _is_new(self, handle: Handle) -> bool:
        is_one_of_many = self._alike[handle.family, handle.handler] >= MOST_ALIKE
        return not (handle.key in self._used or is_one_of_many or is_drastic(handle.label))

    def _ways_back(self) -> Iterator[Handle]:
        for handle in reversed(self.waiting):
            key = handle.key
            for _ in range(DEEPEST_WAY):
                if (key := self._known[key].opener) not in self._known:
                    break
                if key in self._shown:
                    yield self._shown[key]

    def _rank(self, handle: Handle) -> float:
        """What a button reveals is seen before a switch may hide it, and switches come before the button that saves."""
        again = 0.9 * (handle.key in self._used)
        if REMOVES.search(handle.label):
            return 3 + again
        if handle.role in ("tab", "generic") or handle.gesture not in ("click", "enter"):
            return 2 + again
        is_saving = handle.gesture == "enter" or SAVES.search(handle.label)
        return (1.01 if handle.role in SWITCHES else 1.02 if is_saving else 1) + again


def is_drastic(label: str) -> bool:
    return bool(DRASTIC.search(label))


def is_closer(handle: Handle) -> bool:
    return handle.gesture == "click" and (handle.is_backdrop or bool(CLOSES.search(handle.label[:20])))


def dismissers(handles: Sequence[Handle], *, may_try_any: bool) -> list[Handle]:
    """The buttons that may put a notice away, the likeliest first. Only under the guard may any button be tried."""
    buttons = [each for each in handles if each.gesture == "click" and each.is_usable and not is_drastic(each.label)]
    likely = [each for each in buttons if AGREES.search(each.label) or is_closer(each) or not each.label]
    likely.sort(key=lambda each: (each.is_backdrop, not each.label))
    others = [
        each for each in buttons if each not in likely and each.role not in SWITCHES and not REMOVES.search(each.label)
    ]
    return likely + others[::-1] * may_try_any
