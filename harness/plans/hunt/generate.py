"""Have Hypothesis draw plans. They are drawn beforehand, because its shrinker cannot weigh the cost of a boot."""

from collections.abc import Sequence

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from harness.plans.hunt.moves import RESTARTS, Move, Moves, World, legal
from harness.system.cache import cache_dir
from harness.system.errors import UsageError

MOST_SESSIONS = 4
MOST_RESTARTS = 2


def plans(presets: Sequence[str], count: int, run_seed: int) -> list[Moves]:
    if count < 1:
        raise UsageError(f"--dsh-hunt-plans {count}: give a number from 1 up.")
    # Otherwise it leaves a .hypothesis folder in the user's repository.
    set_hypothesis_home_dir(cache_dir() / "hypothesis")
    drawn: dict[Moves, None] = {}

    @seed(run_seed)
    @settings(
        max_examples=count + 1,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(_plan(presets))
    def collect(plan: Moves) -> None:
        drawn[plan] = None

    collect()
    # The first example is always the plainest one.
    return list(drawn)[-count:]


@st.composite
def _plan(draw: st.DrawFn, presets: Sequence[str]) -> Moves:
    """Stretches of moves with a restart between them. Several sessions share each restart, which is the costly part."""
    world, moves = World(), list[Move]()

    def take(move: Move) -> None:
        world.take(move)
        moves.append(move)

    for stretch in range(1 + draw(st.integers(0, MOST_RESTARTS))):
        if stretch:
            take(Move(draw(st.sampled_from(RESTARTS))))
        for _ in range(draw(st.integers(3, 8))):
            number = draw(st.integers(1, MOST_SESSIONS))
            state = world.sessions.get(number)
            if state is None:
                take(Move("create", number, draw(st.sampled_from(presets))))
                continue
            others = [preset for preset in presets if preset != state.preset]
            # A session can be switched only while it is blank, so that chance is not left to one draw in five.
            if state.blank and others and draw(st.booleans()):
                take(Move("switch", number, draw(st.sampled_from(others))))
            else:
                take(Move(draw(st.sampled_from([verb for verb in state.verbs() if verb != "switch"])), number))
    # Most damage shows only in the next turn.
    last_words = [Move(verb, number) for number in world.sessions for verb in ("cancel", "prompt")]
    return legal([*moves, *last_words])
