import pytest


@pytest.mark.turns_red("exercise.listed")
async def test_a_misspelt_name_to_skip_stops_all_made_up_calls(exercised, red):
    outcome = await exercised("tasks", config={"skip": "task_remov"})

    red(outcome.about("task_remov'"), "task_remove", verdict="inconclusive")
    assert outcome.states["task_remove"][0] == "not exercised"
