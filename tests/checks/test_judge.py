"""Where the line runs between a fault and a refusal. Each world is a function from an input to what it gives."""

import msgspec
import pytest

from harness.checks import judge
from harness.drivers.exercise import variations
from harness.evidence.calls import Answer, Call, Entered, FunctionRun, Input, Trace
from harness.evidence.contribution import Logged, Thrown
from harness.evidence.guard import Outside

NO_TRIM = "TypeError: Cannot read properties of undefined (reading 'trim')"
BAD_TIME = "RangeError: Invalid time value"
SITE = "a.js:1:1"
RAN = Entered(functions=[FunctionRun("a.js", 0, 10, 0)], reached=[SITE])
OUTAGE = Outside(kind="connection", target="api.invalid:443", outcome="stopped")
NO_PROGRAM = Outside(kind="program", target="git", outcome="stopped")


def throws(error=NO_TRIM, **facts):
    facts = {"fate": "escaped", "raiser": "engine", "kind": "tool", "has_caller": True} | facts
    thrown = Thrown(plugin="p", error=error, site=SITE, file="a.js", line=1, **facts)
    return {"errors": [thrown], "answer": Answer(outcome="refused", text=thrown.message), "entered": RAN}


def says(text="fine", **answer):
    return {"answer": Answer(text=text, **answer), "entered": RAN}


def tool(origin="schema", **arguments):
    origins = {f"/arguments/{name}": origin for name in arguments}
    return Input(kind="tool", name="t", value={"arguments": arguments}, origins=origins)


def route(**body):
    value, origins = {"method": "POST", "path": "/r", "body": body}, {f"/body/{name}": "guess" for name in body}
    return Input(kind="route", name="/r", value=value, origins=origins, open_parts=("/body",))


def ruling_on(given, world):
    def call_of(each):
        missing = [] if "text" in each.value.get("body", {}) else ["/body/text"]
        trace = Trace(missing=missing, seen=["body"]) if each.is_traced else None
        # Through JSON, as the judge needs nothing but the stored record.
        return msgspec.json.decode(
            msgspec.json.encode(Call(number=1, input=each, trace=trace, **world(each))), type=Call
        )

    def wording():
        return "'For equal keys, and then: Note: the order is undefined'"

    call, experiments = call_of(given), []
    for sign in judge.signs_of(call, wording):
        while isinstance(ruling := judge.rule(call, sign, experiments, wording), judge.Doubt):
            experiments.append(call_of(ruling.experiment))
        return ruling
    return None


def text_of(given):
    return str(next(iter(given.value["arguments"].values())))


def needs(kind, refusal=None):
    """A route whose field `text` must have this type."""
    return lambda given: says() if isinstance(given.value["body"].get("text"), kind) else refusal or throws()


def caught(error=NO_TRIM):
    return throws(error, fate="caught", kind="") | {"answer": Answer(outcome="refused", status=400, text=error)}


def online(otherwise):
    return lambda given: otherwise(given) if given.condition else throws() | {"outside": [OUTAGE]}


FAULTS = {
    "a mistake with valid arguments": (tool(a="x"), lambda _: throws()),
    "a mistake that it catches and passes on": (tool(), lambda _: caught()),
    "a route that throws whatever it is sent": (route(text="x"), lambda _: caught()),
    "a route that checks its field and then throws": (
        route(text="x"),
        lambda given: caught() if given.value["body"].get("text") == "x" else {"answer": Answer(outcome="refused")},
    ),
    "a route that lets a missing field escape": (route(), needs(str)),
    "a date that no input mends": (tool(title="x"), lambda _: throws(BAD_TIME, raiser="builtin")),
    "free text that breaks a regular expression": (
        tool(query="lighthouse (c++"),
        lambda given: throws("SyntaxError: Invalid", raiser="builtin") if "(" in text_of(given) else says(),
    ),
    "a mistake that an outage brings out too": (tool(), online(lambda _: throws())),
    "a misspelt name after any stop": (tool(), lambda _: throws("ReferenceError: x") | {"outside": [NO_PROGRAM]}),
    "a mistake when its service answers 429": (tool().but(condition="429"), lambda _: throws()),
    "an object in a refusal": (tool(), lambda _: says("failed: [object Object]", outcome="refused")),
    "a missing value in Chinese": (tool(), lambda _: says("已保存undefined条")),
    "a number that no input mends": (tool(a="x"), lambda _: says("total: NaN")),
    "half an emoji": (tool(), lambda _: says(has_half_surrogate=True)),
    "a file that it should have shipped": (tool(a="x1"), lambda _: throws("Error: ENOENT /p/a.md", lacks="file")),
    "the end of the host, even after a guess": (route(text=1), lambda _: says(outcome="crashed")),
    "the end of the host over a document of ours": (tool("data", a="{}"), lambda _: says(outcome="crashed")),
}
NO_FAULTS = {
    "a TypeError that somebody wrote": (tool(), lambda _: throws(raiser="hand")),
    "a mistake that it catches and keeps to itself": (tool(), lambda _: caught() | says()),
    "a mistake with a type that we guessed": (route(text="x"), needs(list)),
    "a caught mistake for lack of a field": (route(), needs(str, caught())),
    "a mistake for any path that we make up": (route().putting("/path", "/r/x", "code"), lambda _: throws()),
    "a mistake after a stopped program": (tool(), lambda _: throws() | {"outside": [NO_PROGRAM]}),
    "a mistake that only our stop brings out": (tool(), online(lambda _: says())),
    "a mistake with a reply that we made up": (tool().but(condition="made-up reply"), lambda _: throws()),
    "a mistake only outside a turn": (tool(), lambda given: says() if given.way == "turn" else throws()),
    "our text as a date": (
        tool(period="x"),
        lambda given: says() if text_of(given).startswith("2031") else throws(BAD_TIME, raiser="builtin"),
    ),
    "our text as a number": (tool(a="x"), lambda given: says() if text_of(given) == "1" else says("total: NaN")),
    "our text in a library": (tool(a="x"), lambda _: throws(thrower="library")),
    "our name as a file": (tool(a="nope"), lambda _: throws("Error: ENOENT /p/nope", lacks="file")),
    "a mistake with a document whose fields we made up": (tool("data", a="{}"), lambda _: throws()),
    "a refusal that quotes the object that we guessed": (
        route(text={}),
        lambda given: says(f"no id {given.value['body']['text'] or '[object Object]'}", outcome="refused"),
    ),
    "a validator's words": (tool(), lambda _: says("expected string, received undefined", outcome="refused")),
    "the author's own sentence": (tool(), lambda _: says("Note: the order is undefined.")),
}


@pytest.mark.parametrize("case", FAULTS | NO_FAULTS)
def test_what_counts_as_a_fault(case):
    assert type(ruling_on(*(FAULTS | NO_FAULTS)[case])) is (judge.Fault if case in FAULTS else type(None))


def test_a_crash_that_outlasts_all_the_experiments_that_we_can_afford_is_not_forgotten():
    assert ruling_on(route(**dict.fromkeys("abcdefghi", "x")), lambda _: throws()) == judge.Unsettled()


def test_a_field_that_we_left_out_of_the_pages_request_may_be_refused_with_any_error():
    sent = route(text="a", more="b").but(origins={"/body/text": "plugin", "/body/more": "plugin"}, open_parts=())
    thinned = next(variations.thinned(sent))
    caught = throws(fate="caught")
    assert ruling_on(thinned, lambda each: says() if "text" in each.value["body"] else caught) is None


def test_an_object_that_we_guessed_and_that_was_stored_excuses_only_its_own_trace():
    stored = says() | {"outside": [Outside(kind="write", target="/run/notes.json", outcome="allowed")]}
    shown, lost = (judge.Sign("shown", "", word=word) for word in ("[object Object]", "undefined"))

    def is_planted(sign, given, world=stored):
        return judge.is_planted(sign, [Call(number=1, input=given, **world)])

    assert is_planted(shown, route(title={}))
    assert not is_planted(lost, route(title={}))
    assert not is_planted(shown, route(title="x"))
    assert not is_planted(shown, route(title={}), says())
    assert not is_planted(shown, tool(options={}))


def standing(*worlds, given=None):
    calls = [Call(number=n, input=given or tool(a=str(n)), when=f"part {n}", **each) for n, each in enumerate(worlds)]
    return judge.standing_of(calls, "/run/start")


def test_ok_means_that_it_did_its_work():
    assert standing(says(value={"ok": True})).state == "ok"
    assert standing(says('{"ok": false, "error": "no key"}')).state == "partly"
    assert standing(says("no such label", value={"ok": False}))[:3] == (
        "partly",
        "it did not get past our input: no such label",
        [],
    )


def test_one_answer_for_all_input_with_most_code_unentered_is_a_refusal():
    shallow = says("Set a key first.") | {"entered": Entered(functions=[FunctionRun("a.js", 0, 100, 80)])}
    assert standing(shallow, shallow, shallow).state == "partly"
    assert standing(shallow, shallow, shallow, given=tool()).state == "partly"
    with_a_branch = says() | {"entered": Entered(functions=[FunctionRun("a.js", 0, 100, 50)])}
    assert standing(with_a_branch, with_a_branch, with_a_branch, given=tool()).state == "ok"


def test_a_stop_gives_the_lines_that_allow_it():
    assert standing(says() | {"outside": [NO_PROGRAM]}).config == ["exercise:", "  allow:", '    programs: ["git"]']


def test_the_refusal_that_got_furthest_is_quoted():
    def refusal(text, first_time):
        return says(text, outcome="refused") | {"entered": Entered(first_time=first_time)}

    assert (
        "unknown header"
        in standing(refusal("not found", 9), refusal("unknown header", 9), refusal("no name", 0)).reason
    )


def test_what_an_author_could_have_meant_is_a_suspect():
    noisy = says() | {"logged": [Logged(level="error", text="cannot index")]}
    assert standing(noisy, noisy, noisy)[:2] == ("suspect", "it logs an error at every use: cannot index")
    astray = says() | {"outside": [Outside(kind="write", target="/run/start/a.md", outcome="allowed")]}
    assert "not to the session's workspace" in standing(astray, given=tool(path="a.md")).reason
    stuck = says("busy", outcome="refused")
    assert "refused every call until part 4" in standing(says(), stuck, stuck, stuck, says(), given=tool()).reason
