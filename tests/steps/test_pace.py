from harness.evidence.calls import Call, Input
from harness.steps.calls.pace import Pace


def test_only_what_was_very_slow_is_held_back_once_its_time_is_spent():
    pace = Pace()
    export, status = (Input(kind="route", name="/undo", value={"path": path}) for path in ("/export", "/status"))

    pace.note(Call(number=1, input=export, seconds=30))
    assert pace.allows(export)
    pace.note(Call(number=2, input=export, seconds=30))
    pace.note(Call(number=3, input=status, seconds=1))

    assert (pace.allows(export), pace.allows(status), list(pace.spared)) == (False, True, ["/export"])
