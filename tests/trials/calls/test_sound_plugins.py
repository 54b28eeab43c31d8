import pytest


@pytest.mark.thorough
async def test_code_that_only_looks_faulty_is_at_worst_partly_exercised(exercised):
    outcome = await exercised("unusual", config={"samples": {"check_isbn": {"isbn": "9780000000002"}}})

    assert outcome.problems == []
    partly = {name: reason for name, (state, reason) in outcome.states.items() if state == "partly"}
    assert partly.keys() == {"plot", "weather", "wait_for_bell"}
    assert "a connection to weather.invalid" in partly["weather"]
    ran = {name for name, (state, _) in outcome.states.items() if state == "ok"}
    assert ran == {
        *("check_isbn", "explain", "grep_line", "which_session", "parrot", "agent/created", "tools/execute"),
        *("/bell/events", "/api/bell/time", "/bell-rpc", "bell/count"),
    }


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.listed")
async def test_a_misspelt_name_to_skip_stops_all_made_up_calls(exercised, red):
    outcome = await exercised("tasks", config={"skip": "task_remov"})

    red(outcome.about("task_remov'"), "task_remove", verdict="inconclusive")
    assert outcome.states["task_remove"][0] == "not exercised"


@pytest.mark.thorough
async def test_an_error_of_our_own_in_making_a_call_is_not_the_plugins_fault(exercised, monkeypatch):
    monkeypatch.setattr("harness.drivers.exercise.arguments.variants", lambda *_: 1 / 0)
    outcome = await exercised("tasks")

    assert {(problem.id, problem.verdict) for problem in outcome.problems} == {("turn.script", "inconclusive")}
    assert "a fault of dsh-e2e" in outcome.problems[0].message
