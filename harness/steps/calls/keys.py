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
    """Name -> inputs to try first: a tool's or RPC method's arguments, a /command's text, a route's ?query or body."""
    skip: Texts = Field(default_factory=list)
    """Names, as the report lists them, of what must get no made-up input."""
    public: Texts = Field(default_factory=list)
    """Routes, or paths below them, that are meant to be called without the host's login, such as a webhook."""
    without: Annotated[list[Part], BeforeValidator(as_list, json_schema_input_type=list[Part] | Part)] = Field(
        default_factory=list
    )
    """Stages to leave out."""
