"""The choices that the page's driver makes with no browser."""

import pytest

from harness.drivers.ui.itinerary import Itinerary, dismissers
from harness.drivers.ui.reading import Handle
from harness.drivers.ui.selectors import lacking_name

HOST = """jsx("div", { "data-slot": "sidebar", className: "x1_centerCol" }); row.dataset.rowKey = id"""


def button(label):
    return Handle("a", "button", label)


def walk(views, leads):
    """`views` has the labels that each view shows, and `leads` the view that a label leads to."""
    itinerary, view, used = Itinerary(), "first", []
    itinerary.notice([*map(button, views[view])])
    while choices := itinerary.choices():
        used.append(label := choices[0].label)
        before, view = view, leads.get(label, view)
        itinerary.took(choices[0], has_changed=view != before)
        itinerary.notice([*map(button, views[view])], choices[0])
    return used


def test_a_menu_is_opened_again_for_each_of_its_items():
    views = {"first": ["More", "Restart"], "menu": ["More", "Sort", "Delete"]}
    assert walk(views, {"More": "menu", "Sort": "first", "Delete": "first"}) == ["More", "Sort", "More", "Delete"]


def test_a_dialog_is_used_before_it_is_closed():
    views = {"first": ["Edit", "Next"], "dialog": ["Cancel", "Try"], "last": []}
    assert walk(views, {"Edit": "dialog", "Cancel": "first", "Next": "last"}) == ["Edit", "Try", "Cancel", "Next"]


def test_a_control_that_changed_nothing_gets_a_second_try():
    views = dict.fromkeys(("first", "month"), ("Week", "Month"))
    assert walk(views, {"Week": "first", "Month": "month"}) == ["Week", "Month", "Week"]


def test_a_long_list_is_not_used_to_its_end():
    assert len(walk({"first": [letter * 2 for letter in "abcdefghijklmnopqrstuvw"]}, {})) == 10


def test_buttons_that_look_alike_and_run_other_code_are_no_list():
    itinerary = Itinerary()
    buttons = [Handle("a", "button", letter, handler=f"() => open{letter}()") for letter in "abcdefghijklmno"]
    itinerary.notice(buttons)
    for each in buttons[:12]:
        itinerary.took(each, has_changed=True)
    assert len(itinerary.waiting) == 3


def test_without_the_guard_only_what_looks_like_closing_is_tried():
    buttons = [button("Deploy"), button("Dismiss"), button("Uninstall")]
    assert [each.label for each in dismissers(buttons, may_try_any=False)] == ["Dismiss"]
    assert [each.label for each in dismissers(buttons, may_try_any=True)] == ["Dismiss", "Deploy"]


@pytest.mark.parametrize(
    ("selector", "other_code", "lacking"),
    [
        ('[data-pane="main"]', "", "data-pane"),
        ('[data-pane="main"]', "css`[data-pane] { gap: 0 }`", "data-pane"),
        ('[data-slot="gone.away"] > div', "", "gone.away"),
        ('[class*="oldCol"]', "", "oldCol"),
        ('[data-pane], [class*="centerCol"]', "", ""),
        ("[data-row-key]", "", ""),
        ("#my-style", "tag.id = 'my-style'", ""),
        (".my-panel", '`<div class="my-panel">`', ""),
        ("div:not(.other-plugin)", "", ""),
    ],
)
def test_a_selector_can_never_match_if_no_code_gives_its_name(selector, other_code, lacking):
    own = f"document.querySelector('{selector}'); {other_code}"
    assert lacking_name(selector, own, HOST + own) == lacking


def test_a_name_from_data_is_not_held_against_it():
    assert lacking_name("#note-17", "find(`#note-${id}`)", HOST) == ""
