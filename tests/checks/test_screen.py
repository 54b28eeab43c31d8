"""Where the line runs between a fault in the page and something that a sound plugin does."""

import pytest

from harness.checks import screen
from harness.evidence.page import PageEvent
from harness.evidence.screen import Entry, Slots, Text, UnmetWish, Visit

DECLARED = ["settings.section", "plugins.bundle.config", "sidebar.footer.action", "conversation.view"]


def ids(visit, code=""):
    return [fault.result.id for fault in screen.faults(visit, ["ours"], code)]


@pytest.mark.parametrize(
    ("text", "code", "is_junk"),
    [
        ("undefined", "typeof x === 'undefined'", True),
        ("共undefined条", "`共${count}条`", True),
        ("undefinedms", "", True),
        ("NaN%", "", True),
        ("Owner: [object Object]", "", True),
        ("Leave it undefined to use the default", "'Leave it undefined to use the default'", False),
        ("值为 undefined 时", r"'\u503C\u4E3A undefined \u65F6'", False),
        ("正在赋值为 NaN\n正在返回", '["正在赋值为 NaN", "正在返回"]', False),
        ("Is NaN", "label: 'Is NaN'", False),
        ("(undefined)", "useState(undefined)", True),
        ("Owner: undefined", "`Owner: ${x}`; x ? y : undefined", True),
        ("isNaN and NaNoWriMo", "", False),
    ],
)
def test_junk(text, code, is_junk):
    assert ids(Visit("start", "en", texts={text: Text("a", text)}), code) == ["page.text"] * is_junk


@pytest.mark.parametrize(
    ("error", "is_fault"),
    [
        (PageEvent(kind="exception", text="ReferenceError: x is not defined", owner="ours"), True),
        (PageEvent(kind="error", text="could not save TypeError: a is not a function", owner="ours"), True),
        (PageEvent(kind="exception", text='SyntaxError: "undefined" is not valid JSON', owner="ours"), True),
        (PageEvent(kind="exception", text="ReferenceError: x is not defined", owner="companion"), False),
        (PageEvent(kind="exception", text="TypeError: Failed to fetch", owner="ours"), False),
        (PageEvent(kind="exception", text="TypeError: Give a key", owner="ours", by_hand=True), False),
        (PageEvent(kind="exception", text="NotAllowedError: Write permission denied", owner="ours"), False),
    ],
)
def test_errors(error, is_fault):
    assert ids(Visit("start", "en", errors=[error])) == ["page.errors"] * is_fault


def test_a_screen_whose_request_was_refused_may_be_blank():
    assert ids(Visit("settings/a", "en", is_blank=True)) == ["page.blank"]
    assert ids(Visit("settings/a", "en", is_blank=True, refusals=["GET /a answered 401"])) == []


@pytest.mark.parametrize(
    ("wished", "used", "is_fault"),
    [
        ("settings.plugin.item", ["conversation.view"], True),
        ("settings.plugin.item", ["plugins.bundle.config"], False),
        ("settings.sections", ["plugins.bundle.config"], True),
        ("otherPlugin.panel", [], False),
    ],
)
def test_a_slot_that_the_page_lacks(wished, used, is_fault):
    slots = Slots([Entry("ours", slot) for slot in used], [], DECLARED)
    assert screen.slot_exists(UnmetWish("ours", wished), slots).ok != is_fault
