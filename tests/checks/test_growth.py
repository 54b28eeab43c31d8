import pytest

from harness.checks import growth
from harness.evidence.holdings import Cost


@pytest.mark.parametrize(
    ("readings", "grows"),
    [
        ({2: 2, 5: 5, 24: 24}, True),
        ({2: 2, 5: 5, 24: 20, 52: 20}, False),
        ({2: 1, 5: 1, 24: 90}, False),
        ({5: 9}, False),
    ],
    ids=["steady", "up to a cap", "in one jump", "read once"],
)
def test_only_steady_growth_counts(readings, grows):
    assert growth.bounded([Cost("timers", "handles", "turn", readings)], "some turns").ok != grows
