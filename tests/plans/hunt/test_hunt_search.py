"""The hunt's plans and its shrinker, and that it finds a bridge's faults without being told of them."""

import json

import pytest
import yaml

from harness.plans.hunt import shrink as shrinking
from harness.plans.hunt.generate import plans
from harness.plans.hunt.moves import RESTARTS, Move, World, legal, restarts_in
from harness.plans.hunt.script import Party, lines_of, written
from harness.plans.scenario.loading import load
from harness.system.paths import PLUGINS
from harness.system.yaml_writer import dump

PARTIES = {"acp": Party("engine", {"call": "read"}), "standard": Party("host", {"call": "read"})}


@pytest.fixture(scope="module")
def drawn():
    return plans(list(PARTIES), 30, run_seed=1)


def test_plans_use_every_move_and_repeat_with_their_seed(drawn):
    verbs = {"create", "switch", "prompt", "tool", "stall", "cancel", "export", "restart", "kill"}
    assert {move.verb for plan in drawn for move in plan} == verbs
    assert plans(list(PARTIES), 30, run_seed=1) == drawn != plans(list(PARTIES), 30, run_seed=2)


def test_every_plan_is_a_scenario_that_loads(drawn, tmp_path):
    for plan in drawn:
        steps = written(list(lines_of(plan, PARTIES)))
        (path := tmp_path / "plan.yaml").write_text(dump({"dsh-scenario": 1, "steps": steps}), encoding="utf-8")
        assert len(load(path).scenario.steps) == len(steps)


def until_resumed_engine_turn(plan):
    """The plan up to the first turn that a bridge would get wrong if it forgot its sessions at a restart."""
    world, cold = World(), set()
    for index, move in enumerate(plan):
        world.take(move)
        cold |= set(world.sessions) if move.verb in RESTARTS else set()
        if move.verb in ("prompt", "tool") and move.session in cold and world.sessions[move.session].preset == "acp":
            return plan[: index + 1]
    return None


async def test_a_failure_is_shrunk_to_its_cause_with_few_restarts(drawn):
    failing = list(filter(None, map(until_resumed_engine_turn, drawn)))
    assert len(failing) > 5
    for plan in failing:
        spent = []

        async def still_fails(candidate, spent=spent):
            spent.append(restarts_in(candidate))
            return until_resumed_engine_turn(candidate)

        shortest = await shrinking.shrink(plan, plan[-1].session, still_fails)
        assert list(map(str, shortest)) == ["create acp", "restart", "prompt"]
        assert sum(spent) <= 2


async def test_a_failure_that_never_comes_again_is_kept_and_costs_no_more_than_the_budget():
    plan = legal([Move("create", 1, "acp"), *[Move("prompt", 1), Move("tool", 1), Move("kill")] * 2, Move("tool", 1)])
    spent = []

    async def never(candidate):
        spent.append(restarts_in(candidate))

    assert await shrinking.shrink(plan, 1, never) == plan
    assert 0 < sum(spent) <= shrinking.MOST_RESTARTS


@pytest.mark.nightly
def test_hunt_finds_the_resume_and_picker_faults(run_cli, tmp_path):
    engine = {"id": "e2e", "command": "${engine.command}", "args": "${engine.args}", "permissionMode": "bypass"}
    sound = {
        "companions": [str(PLUGINS / "reference-bridge"), str(PLUGINS / "bridge-faults")],
        "rows": {"reference-bridge": {"engines": [engine]}},
        "bridge": {"preset": "acp-e2e"},
        "timeouts": {"boot": 240, "turn": 120},
    }
    faults = {"bridge-faults": {"faults": ["resume-falls-back-to-native", "picker-bypasses-factory"]}}
    (tmp_path / "dsh-e2e.yaml").write_text(json.dumps(sound | {"rows": sound["rows"] | faults}), encoding="utf-8")
    (tmp_path / "sound.json").write_text(json.dumps(sound), encoding="utf-8")

    hunt = run_cli("run", "hunt/test_hunt.py", "--", "--dsh-hunt-plans=4", "--dsh-hunt-seed=1", timeout=1800)
    saved = {
        entry.id: hunt.folder / entry.evidence[0].partition("/")[0] / entry.id / "scenario.yaml"
        for entry in hunt.problems
    }
    found = {check: yaml.safe_load(path.read_bytes())["title"].partition(": ")[2] for check, path in saved.items()}
    assert found.pop("resume.engine") == "create acp-e2e, restart, prompt", hunt.output
    # The picker's fault shows in a switch either way.
    picker = {
        "routing.engine": "create standard, switch acp-e2e, prompt",
        "routing.native": "create acp-e2e, switch standard, prompt",
    }
    assert found.keys() & picker.keys(), hunt.output
    assert all(moves == picker[check] for check, moves in found.items() if check in picker), hunt.output

    assert {entry.id for entry in run_cli("run", *saved.values()).problems} == set(saved)
    assert run_cli("run", *saved.values(), "--config", "sound.json").code == 0
