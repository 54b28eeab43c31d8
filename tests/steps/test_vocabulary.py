"""Whatever stands in a scenario's `steps`, it is a step that can be written again, or a message with its line."""

import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.plans.scenario.loading import load
from harness.steps.expect import Expect
from harness.steps.vocabulary import VERBS, parse
from harness.system.documents import Document
from harness.system.errors import UsageError
from harness.system.yaml_writer import dump

WORDS = ["standard", "hello", "/a", "a/b", "zh", "valid", "", " ", "~nobody/x", "${home}", "a\0b", "x" * 300, "密：#1"]
INNER_KEYS = [*Expect.model_fields, "call", "arguments", "stall", "text", "names", "contains", "tool", "id", 1]
scalars = st.sampled_from(WORDS) | st.sampled_from([None, True, False, 0, 1, -1, 200, 1.5, 10**30])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(INNER_KEYS), inner, max_size=2),
    max_leaves=3,
)


def steps_with(verb):
    keys = [field.alias or name for name, field in VERBS[verb].model_fields.items()]
    others = st.dictionaries(st.sampled_from([*keys, "new", "nonsense"]), values, max_size=2)
    return st.just(verb) | st.builds(lambda value, more: {verb: value} | more, values, others)


@pytest.mark.parametrize("verb", VERBS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(data=st.data())
def test_a_step_is_refused_with_its_line_or_survives_being_saved(verb, data, tmp_path):
    path, typed = tmp_path / "a.yaml", data.draw(steps_with(verb))
    path.write_text(dump({"dsh-scenario": 1, "steps": ["new", typed]}), encoding="utf-8")
    refusal = ""
    try:
        load(path)
    except UsageError as error:
        refusal = str(error)
    assert all(line.startswith(f"{path}:") for line in refusal.splitlines())

    step = None
    with contextlib.suppress(ValueError):
        step = parse(typed)
    assert step or refusal
    if step:
        path.write_text(dump({"step": step.written()}), encoding="utf-8")
        assert parse(Document(path).data["step"]).written() == step.written()
