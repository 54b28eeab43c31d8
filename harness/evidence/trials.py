"""The names of the trials of `check`, in the order in which reports list them."""

from typing import Literal, get_args

TrialName = Literal["life", "calls", "screens", "hooks", "bridge", "upgrade", "expect"]
TRIALS: tuple[TrialName, ...] = get_args(TrialName)
