from functools import partialmethod

import pytest

from harness import Profile
from harness.drivers.ui.page import DshPage
from harness.system.paths import PLUGINS
from harness.trials.expect.keys import Expectations

PROFILE = Profile(plugins=[PLUGINS / "sound" / "notes", PLUGINS / "unmet-expectations"], workspace={"seed.txt": "种子"})


@pytest.fixture
async def host(dsh_start):
    return await dsh_start(PROFILE, shared=True)


@pytest.fixture
def run(host, play_on):
    async def results(**keys):
        expected = Expectations.model_validate(keys)
        return await play_on(host, [*expected.pinned_stages(), *expected.calling_stages()])

    return results


async def test_nothing_expected_does_nothing(run, host):
    assert await run() == []
    assert host.sessions == []


async def test_expectations_that_hold(run):
    results = await run(
        tools={"note-taker": {"names": ["note_add", "read"], "absent": ["bash"], "schemas_list_required": True}},
        calls=[
            {"tool": "note_add", "arguments": {"text": "in ${workspace}"}, "contains": "in ${workspace}"},
            {"tool": "note_add", "error": True, "contains": "text"},
            {"tool": "write", "arguments": {"file_path": "新 文件.txt", "content": "内容"}},
        ],
        routes=[{"path": "/notes/count", "matches": {"count": 1}}],
        rpc=[
            {"method": "agentPresets/list", "matches": {"presets": [{"id": "note-taker"}]}},
            {"method": "notes/nothing", "error": "404"},
        ],
        workspace={"新 文件.txt": "内容", "seed.txt": None},
    )
    assert [result for result in results if not result.ok] == []
    assert len(results) == 10


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        pytest.param(keys, says, id=name, marks=pytest.mark.turns_red(check))
        for name, check, keys, says in [
            ("names", "tools.expected", {"tools": {"minimal": {"names": ["never_registered"]}}}, "missing: never_reg"),
            ("absent", "tools.expected", {"tools": {"minimal": {"absent": ["note_add"]}}}, "must be absent: note_add"),
            ("count", "tools.expected", {"tools": {"minimal": {"count": 0}}}, "expected 0"),
            ("preset", "tools.preset", {"tools": {"nope": {"count": 1}}}, "nope"),
            (
                "required",
                "tools.schema_required",
                {"tools": {"minimal": {"names": ["optional_filter"], "schemas_list_required": True}}},
                "no `required` list: optional_filter.properties.filter",
            ),
            ("render", "turn.tool_result", {"calls": [{"tool": "no_render"}]}, "render"),
            ("output", "turn.tool_result", {"calls": [{"tool": "extra_field"}]}, "took"),
            ("unknown", "turn.tool_result", {"calls": [{"tool": "nope", "error": True}]}, "does not offer nope"),
            ("no route", "host.route", {"routes": [{"path": "/notes/nothing"}]}, "expected the status 200"),
            ("json", "host.route", {"routes": [{"path": "/notes/count", "matches": {"count": -1}}]}, "$.count is"),
            ("text", "host.route", {"routes": [{"path": "/notes/count", "contains": "x"}]}, "expected it to hold"),
            ("not json", "host.route", {"routes": [{"path": "/", "matches": {}}]}, "expected JSON"),
            ("no method", "host.rpc", {"rpc": [{"method": "notes/nothing"}]}, "expected no error"),
            ("no error", "host.rpc", {"rpc": [{"method": "agentPresets/list", "error": "x"}]}, "expected an error"),
            ("file", "turn.workspace_file", {"workspace": {"seed.txt": "other"}}, "holds '种子', without 'other'"),
        ]
    ],
)
async def test_an_unmet_expectation(run, red, keys, says):
    (problem,) = [result for result in await run(**keys) if not result.ok]
    red(problem, says)


@pytest.mark.turns_red("page.legible", "page.shows")
@pytest.mark.thorough
async def test_the_page_in_both_themes(run, red, monkeypatch):
    monkeypatch.setattr(DshPage, "sighting", partialmethod(DshPage.sighting, seconds=8))
    *sound, dark_ink, lost = await run(page=[{"text": "Notebook"}, {"text": "Dark ink"}, {"text": "Lost widget"}])
    assert [result.verdict for result in sound] == ["pass"] * 8
    red(dark_ink, "'Dark ink' in the dark theme has a contrast of 1.")
    red(lost, "does not show 'Lost widget' in the light theme")
