"""What the user adds to a turn: approvals, answers and images. And the scripts of its sub-agents."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from harness.drivers.host.images import image_part
from harness.drivers.host.turn import TurnOptions
from harness.steps.context import Context
from harness.steps.keys import Name, Text, as_list, in_fixtures
from harness.steps.replies import Replies
from harness.system.documents import Section
from harness.system.errors import UsageError


def _locate_image(source: str, info: ValidationInfo) -> str:
    folder: Path = info.context["folder"] if info.context else Path()
    image = source if source.startswith("data:") else str((folder / source.replace("\\", "/")).absolute())
    try:
        image_part(image)
    except UsageError as error:
        raise ValueError(str(error)) from None
    return image


def _as_answers(value: Any) -> Any:
    return value if value is True else as_list(value)


Image = Annotated[Name, BeforeValidator(in_fixtures), AfterValidator(_locate_image)]
Images = Annotated[list[Image], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]
_Answers = Literal[True] | list[Text | list[Text]]


class Subagent(Section):
    """The script of an agent, or of a plugin's own model request, that the turn starts."""

    task: Text
    """Words that its prompt holds."""
    replies: Annotated[Replies, Field(min_length=1)]
    """One for each of its model requests."""


class UserKeys(Section):
    approve: bool | list[bool] | None = None
    """Grant or refuse every approval that the turn asks for, or each in order. One must be asked for."""
    answers: Annotated[_Answers, BeforeValidator(_as_answers, json_schema_input_type=_Answers | Text)] = Field(
        default_factory=list
    )
    """For each question to the user: an option's label, a list of them, or free text. true takes each first option."""
    subagents: list[Subagent] = Field(default_factory=list)
    """The step ends once they have, and the session has taken their reports."""

    def options(self, context: Context) -> TurnOptions:
        scripts = {each.task: [reply.scripted(context) for reply in each.replies] for each in self.subagents}
        return {"approve": self.approve, "answers": context.fill(self.answers), "subagents": scripts}
