"""The config's `exercise` key."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from harness.drivers.host.guard_keys import GuardKeys
from harness.steps.keys import Arguments, Name, Texts, as_list, one_of

Sample = Arguments | str
Samples = Annotated[list[Sample], BeforeValidator(as_list, json_schema_input_type=list[Sample] | Sample)]
Part = Annotated[Literal["hooks", "growth", "reload"], one_of("hooks", "growth", "reload")]


class ExerciseKeys(GuardKeys):
    samples: dict[Name, Samples] = Field(default_factory=dict)
    """Inputs to try first, by the name of what takes them.

    Give arguments for a tool or an RPC method, text for a `/command`, and a `?query` or a body for a route.
    """
    skip: Texts = Field(default_factory=list)
    """The contributions that must get no made-up input. Name them as the report does."""
    public: Texts = Field(default_factory=list)
    """Routes, or paths below them, that are meant to be called without the host's login, such as a webhook."""
    without: Annotated[list[Part], BeforeValidator(as_list, json_schema_input_type=list[Part] | Part)] = Field(
        default_factory=list
    )
    """Parts of the check to leave out.

    `hooks` is the occasions that hooks listen for, `growth` is the repeated turns, and `reload` is switching the plugin
    off and on.
    """
