"""Commands, approvals, settings and what a plugin leaves behind, as steps."""

import pytest
from pydantic import ValidationError

from harness import Profile
from harness.drivers.host.images import RED_SQUARE
from harness.steps import traces
from harness.steps.vocabulary import parse
from harness.system.paths import PLUGINS

CARD = {"prompt": "Write", "replies": [{"call": "write_card", "arguments": {"text": "新年好"}}, {"echo": True}]}
QUESTION = {"questions": [{"id": "q", "question": "To whom?"}]}
SUBAGENT = {"call": "subagent", "arguments": {"description": "Rhyme", "prompt": "Find a rhyme."}}
SOUND = [
    "new",
    {"command": "/greet", "error": True, "contains": "Say whom"},
    {"settings": {"greeter": {"greeting": "Hi"}}},
    {"settings": {"greeter": {"greeting": 5}}, "rejected": True},
    {"command": "/greet 小明", "contains": "Hi, 小明"},
    {"expect": {"logged": "greeted 小明", "settings": {"greeter": {"greeting": "Hi"}}}},
    {"command": "/introduce", "replies": [{"text": "I greet.", "reasoning": "Who am I?", "split": 2}]},
    {"expect": {"reply": "I greet.", "absent": {"reply": "Who am I?", "logged": "TypeError"}}},
    CARD | {"approve": False},
    {"expect": {"asked": "It writes a file", "absent": {"dsh_home": "greeter/card.txt", "routes": "/greeter"}}},
    CARD | {"approve": True},
    {"expect": {"dsh_home": {"greeter/card.txt": "新年好"}}},
    {
        "prompt": "Ask",
        "replies": [{"call": "ask_user_question", "arguments": QUESTION}, {"echo": True}],
        "answers": "Ann",
    },
    {"expect": {"reply": "Ann"}},
    {"prompt": "Delegate", "replies": [SUBAGENT, "ok"], "subagents": [{"task": "a rhyme", "replies": ["Orange."]}]},
    {"prompt": "Look", "images": RED_SQUARE, "replies": [{"max_tokens": "It is"}], "ends": "max-tokens"},
    {"expect": {"request": {"contains": "Orange."}}},
    {"compact": "They wrote a card."},
    {"prompt": "Go on"},
    {"expect": {"request": {"contains": "They wrote a card.", "lacks": "Orange."}}},
    "disable",
    {"expect": {"absent": {"commands": "/greet"}}},
    "enable",
    {"command": "/greet again", "contains": "(1)"},
]
WRONG = [
    ([{"command": "/gret"}], "has no command /gret, only"),
    ([{"command": "/greet"}], "expected a success"),
    (["new", "compact"], "asked for no summary"),
    ([{"settings": {"greeter": {"greeting": 5}}}], "the host refused the settings"),
    ([{"expect": {"settings": {"greeter": {"greeting": "Hello"}}}}], "a setting differs"),
    ([{"expect": {"logged": "waved"}}], "no logged line holds 'waved'"),
    ([{"expect": {"dsh_home": {"greeter/letter.txt": None}}}], "DSH_HOME has no file"),
    ([{"expect": {"absent": {"dsh_home": "greeter"}}}], "expected no file greeter"),
    ([{"expect": {"absent": {"logged": "greeted"}}}], "there is: greeted 小明"),
    ([{"expect": {"absent": {"commands": "greet"}}}], "the session has it"),
    ([{"prompt": "Hello"}, {"expect": {"asked": "card"}}], "Asked was: nothing"),
    ([{"prompt": "Hello", "approve": True}], "never asked for"),
    ([CARD], "the turn waits for an approval: write_card"),
]


@pytest.mark.thorough
@pytest.mark.turns_red(
    "command.result",
    "command.compacts",
    "settings.changed",
    "settings.values",
    "host.logged",
    "turn.asked",
    "scenario.absent",
)
async def test_each_step_passes_where_it_holds_and_fails_where_not(steps_on, red, monkeypatch):
    take = await steps_on(Profile(plugins=[PLUGINS / "sound" / "greeter"]))
    assert await take(*SOUND) == []
    monkeypatch.setattr(traces, "SETTLE_SECONDS", 0)
    for steps, says in WRONG:
        problems = await take(*steps)
        assert len(problems) == 1, steps
        red(problems[0], says)


@pytest.mark.parametrize(
    "written", [step for step in SOUND if isinstance(step, dict)], ids=lambda step: next(iter(step))
)
def test_a_step_is_read_back_as_it_was_written(written):
    assert parse(parse(written).written()) == parse(written)


@pytest.mark.parametrize(
    ("written", "says"),
    [
        ({"prompt": "Look", "images": "没有.png"}, "cannot be read"),
        ({"prompt": "Hi", "replies": [{"echo": True, "split": 1}]}, "does not go with"),
        ({"prompt": "Hi", "replies": [{"text": "a", "split": 0}]}, "greater than or equal to 1"),
        ({"expect": {"absent": {}}}, "this checks nothing"),
    ],
)
def test_a_mistake_is_found_without_a_host(written, says):
    with pytest.raises(ValidationError, match=says):
        parse(written)
