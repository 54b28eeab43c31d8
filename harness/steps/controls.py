"""Use and check the page's controls, which an author names by label and role."""

from collections.abc import Collection
from typing import Annotated, Any, ClassVar

from pydantic import model_validator

from harness.checks import expected
from harness.checks.result import Result
from harness.evidence.roles import ROLES, Role
from harness.steps.context import Context
from harness.steps.keys import Text, one_of, refuse_empty
from harness.steps.step import Need, Step
from harness.system.documents import Section
from harness.system.fields import Seconds
from harness.system.waiting import until


class ControlKeys(Section):
    role: Annotated[Role, one_of(*ROLES)] | None = None
    """The control has this ARIA role. Give it where other things in the page have the same label."""
    within: Seconds | None = None
    """The step waits this many seconds for the control, in the place of `timeouts.control`."""

    @property
    def finding(self) -> dict[str, Any]:
        return {"role": self.role, "within": self.within}


class ControlStep(Step, ControlKeys):
    """A step whose verb names a control."""

    needs: ClassVar[Need] = "page"

    def label(self, context: Context) -> str:
        return str(context.fill(getattr(self, self.verb)))

    @property
    def needs_own_host(self) -> bool:
        """A click may store anything, such as the page's language, and a second one may take that back."""
        return True

    @property
    def sought(self) -> Collection[str]:
        return [getattr(self, self.verb)]


class Click(ControlStep):
    """Click something in the page."""

    verb = "click"
    click: Text
    """The step clicks what has exactly this label or text."""

    async def take(self, context: Context) -> None:
        await context.page.click(self.label(context), **self.finding)


class Fill(ControlStep):
    """Put text into a field of the page."""

    verb = "fill"
    fill: Text
    """The field has exactly this label or placeholder."""
    value: str
    """This replaces the field's text. In a list, it is the option to choose."""

    async def take(self, context: Context) -> None:
        await context.page.fill(self.label(context), str(context.fill(self.value)), **self.finding)


class Select(ControlStep):
    """Choose an option in a list of the page."""

    verb = "select"
    select: Text
    """The list, or the button that opens it, has exactly this label."""
    option: Text
    """The step chooses the option with exactly this text."""

    async def take(self, context: Context) -> None:
        await context.page.select(self.label(context), str(context.fill(self.option)), **self.finding)


class ExpectedControl(ControlKeys):
    """A control that the open page must have."""

    label: Text
    """The control has exactly this label."""
    value: str | None = None
    """The field holds exactly this text, or the list has this option chosen. Write `''` for an empty field."""
    checked: bool | None = None
    """The checkbox, switch or radio button is on if this is true, and off if it is false."""
    enabled: bool | None = None
    """The control can be used if this is true, and is disabled if it is false."""

    @model_validator(mode="before")
    @classmethod
    def _states_are_there(cls, data: Any) -> Any:
        refuse_empty(data, "value", "checked", "enabled")
        return data

    async def judge(self, context: Context) -> Result:
        label, value = str(context.fill(self.label)), self.value and str(context.fill(self.value))
        results: list[Result] = []

        async def holds() -> bool:
            state = await context.page.control(label, **self.finding)
            results[:] = [expected.control_is(state, value=value, checked=self.checked, enabled=self.enabled)]
            return all(results)

        await until(holds, self.within or context.rig.timeouts.control)
        return results[0]
