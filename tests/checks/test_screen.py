"""Where the line runs between a fault in the page and something that a sound plugin does."""

import pytest

from harness.checks import dead, judge, screen
from harness.evidence.contribution import Thrown
from harness.evidence.guard import Outside
from harness.evidence.page import PageEvent, Sent
from harness.evidence.screen import Control, Cover, Faint, Miss, Moment, Text, Use, Visit
from harness.evidence.slots import Entry, Slots, UnmetWish

DECLARED = ["settings.section", "plugins.bundle.config", "sidebar.footer.action", "conversation.view"]
STOPPED_WRITE = Outside(kind="write", target="/etc/notes", outcome="stopped")
STOPPED_REQUEST = Outside(kind="request", target="notes.test:443", outcome="stopped", resource="fetch")


def visit(**facts):
    return Visit(plugin="ours", screen="start", language="en", **facts)


def ids(seen, code=""):
    return [fault.result.id for fault in screen.faults(seen, lambda: code)]


def error(text, raiser="engine", kind="exception", owner="ours", line=1):
    fate = {"exception": "escaped", "crash": "escaped", "caught": "caught"}.get(kind, "logged")
    thrown = Thrown(plugin=owner, error=text, fate=fate, raiser=raiser, file="client.js", line=line)
    return PageEvent(kind=kind, text=text, owner=owner, thrown=thrown)


def click(label, *changes, **facts):
    return Use(control=Control("a", "button", label), key=label, changes=list(changes), **facts)


def suspects(*uses, served=False, **facts):
    remarks = dead.remarks([visit(uses=list(uses), **facts)], lambda _: served)
    return [each.name for each in remarks if each.state == "suspect"]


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
    assert ids(visit(arrival=Moment(texts=[Text("a", text)])), code) == ["page.text"] * is_junk


@pytest.mark.parametrize(
    ("event", "stops", "is_fault"),
    [
        (error("ReferenceError: x is not defined"), [STOPPED_WRITE], True),
        (error("TypeError: a is not a function", kind="error"), [], True),
        (error("TypeError: a is not a function"), [STOPPED_REQUEST], True),
        (error("TypeError: a is not a function"), [STOPPED_WRITE], False),
        (error("TypeError: a is not a function", owner="companion"), [], False),
        (error("TypeError: a is not a function", "hand"), [], False),
        (error("TypeError: Failed to fetch", "browser"), [], False),
        (error("TypeError: Cannot read 'Failed to fetch'"), [], True),
        (error("Error: no data", "hand", "crash"), [], True),
        (error("TypeError: a is not a function", kind="caught"), [], False),
    ],
)
def test_errors_are_judged_by_their_facts(event, stops, is_fault):
    assert ids(visit(arrival=Moment(errors=[event], outside=stops))) == ["page.errors"] * is_fault


def test_a_caught_mistake_counts_once_the_screen_shows_it():
    caught = error("TypeError: Cannot read properties of undefined", kind="caught")
    shown = Text("", "Sorry: Cannot read properties of undefined")
    assert ids(visit(arrival=Moment(errors=[caught], texts=[shown]))) == ["page.errors"]


@pytest.mark.parametrize(("origin", "faults"), [("guess", []), ("plugin", ["page.errors", "page.text"])])
def test_a_built_in_function_may_refuse_our_guess(origin, faults):
    typed = Use(control=Control("a", "textbox", "Day"), gesture="type", value="x", origin=origin)
    saved = click("Save", errors=[error("RangeError: Invalid time value", "builtin")], texts=[Text("b", "NaN days")])
    assert ids(visit(uses=[typed, saved])) == faults


def test_one_line_is_one_finding_and_a_faint_text_hides_nothing():
    uses = [
        click(label, errors=[error(f"TypeError: {label}", line=line)])
        for label, line in zip("abc", (1, 1, 2), strict=True)
    ]
    faint = Moment(faint=[Faint("b", "Hi", "dark", 1.1)])
    assert ids(visit(arrival=faint, uses=uses)) == ["page.errors", "page.errors", "page.legible"]


@pytest.mark.parametrize(
    ("resource", "status", "stops", "is_fault"),
    [
        ("fetch", 404, [], False),
        ("fetch", 500, [], True),
        ("fetch", 500, [STOPPED_REQUEST], False),
        ("fetch", 502, [], False),
        ("script", 404, [], True),
    ],
)
def test_requests(resource, status, stops, is_fault):
    assert judge.is_request_fault(Sent(url="/a", resource=resource, status=status), stops) == is_fault


@pytest.mark.parametrize(("resource", "faults"), [("fetch", []), ("document", ["page.blank"])])
def test_a_screen_may_be_blank_if_its_code_was_refused(resource, faults):
    refused = Moment(requests=[Sent(url="/a", resource=resource, status=404)])
    assert ids(visit(is_blank=True, arrival=refused)) == faults
    assert ids(visit(is_blank=True)) == ["page.blank"]


def test_a_control_is_suspect_only_if_it_had_its_chance():
    assert suspects(click("Help")) == ["'Help'"]
    assert suspects(click("Help"), click("Save", "request"), click("Help")) == ["'Help'"]
    assert suspects(click("Week"), click("Month", "page"), click("Week", "page")) == []
    assert suspects(click("Week"), click("Close", "page")) == []
    assert suspects(click("Week", was_chosen=True)) == []


def test_a_selector_and_the_control_that_it_kills_are_one_suspect():
    miss = Miss("[data-old]", "data-old")
    assert suspects(click("Panel", misses=[miss]), click("Close", "page")) == ["'Panel'"]
    assert suspects(arrival=Moment(misses=[miss, Miss("[data-old] p", "data-old")])) == ["data-old"]


@pytest.mark.parametrize(
    ("facts", "suspected"), [({}, ["/a"]), ({"outside": [STOPPED_WRITE]}, []), ({"origin": "guess"}, [])]
)
def test_a_route_that_fails_its_own_page_is_suspect_unless_we_had_a_part(facts, suspected):
    asked = click("Ask", "request", requests=[Sent(url="/a", resource="fetch", status=500)], **facts)
    assert suspects(asked, served=True) == suspected


@pytest.mark.parametrize(
    ("code", "mounted", "suspected"),
    [
        ("slots.inject('settings.section', add)", [], 1),
        ("slots.inject('settings.section', add)", ["settings.section/late"], 0),
        ("""find('[data-slot="settings.section"]'); slots.inject('other.plugin', add)""", [], 0),
    ],
)
def test_code_that_can_fill_a_slot_and_never_does_is_suspect(code, mounted, suspected):
    assert len(list(dead.unfilled_slots(DECLARED, code, [visit(mounted=mounted)]))) == suspected


def test_a_route_may_answer_404():
    asked = click("Ask", "request", requests=[Sent(url="/a?b", resource="fetch", status=404)])
    assert (suspects(asked, served=True), suspects(asked)) == ([], ["/a"])


@pytest.mark.parametrize(
    ("facts", "is_visible", "faults", "suspected"),
    [
        ({}, True, ["page.covers"], []),
        ({"width": 720}, True, [], ["a"]),
        ({"follows_use": True}, True, [], []),
        ({"follows_use": True}, False, [], ["a"]),
    ],
)
def test_covers(facts, is_visible, faults, suspected):
    covered = [Cover("a", "Send", "", "element", is_visible)]
    assert (ids(visit(covered=covered, **facts)), suspects(covered=covered, **facts)) == (faults, suspected)


def test_a_cover_that_a_user_can_drag_away_is_only_suspect():
    covered = [Cover("a", "Send", "Gauge", "element", is_movable=True)]
    assert (ids(visit(covered=covered)), suspects(covered=covered)) == ([], ["a"])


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
