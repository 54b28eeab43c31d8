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
    """The script is for the agent or request whose prompt holds these words."""
    replies: Annotated[Replies, Field(min_length=1)]
    """One reply for each of its requests to the model."""


class UserKeys(Section):
    approve: bool | list[bool] | None = None
    """`true` grants every approval that the turn asks for, and `false` refuses them.

    A list answers them in order. The turn must ask for at least one.
    """
    answers: Annotated[_Answers, BeforeValidator(_as_answers, json_schema_input_type=_Answers | Text)] = Field(
        default_factory=list
    )
    """One answer for each question to the user.

    It is the label of an option, a list of labels, or free text. `true` takes the first option of each question.
    """
    subagents: list[Subagent] = Field(default_factory=list)
    """Replies for the sub-agents that the turn starts, and for a plugin's own requests to the model.

    A child of the host's `subagent` tool runs after its parent's turn, and the step ends once the parent has taken its
    report.
    """

    def options(self, context: Context) -> TurnOptions:
        scripts = {each.task: [reply.scripted(context) for reply in each.replies] for each in self.subagents}
        return {"approve": self.approve, "answers": context.fill(self.answers), "subagents": scripts}
