"""What every step is: a few keys that can be written as YAML, and one way to take them."""

import json
from collections.abc import Collection
from typing import Any, ClassVar, Literal

from pydantic import ConfigDict

from harness.steps.context import Context, Written
from harness.steps.keys import Name, Text
from harness.system.documents import Section
from harness.system.redaction import redact

LONGEST_GIST = 80

Need = Literal["nothing", "host", "session", "page"]


def _require_verb(schema: dict[str, Any], model: "type[Step]") -> None:
    schema["required"] = [model.verb]


class Step(Section):
    """A class with a `verb` in any module of this package joins the vocabulary. One of its keys is that verb."""

    model_config = ConfigDict(json_schema_extra=_require_verb)

    verb: ClassVar[str]
    needs: ClassVar[Need] = "host"
    # It changes nothing, so a scenario that repeats a later failure can do without it.
    only_looks: ClassVar[bool] = False
    # It ends the host or takes the plugin out, which a round of `--watch` has no time for.
    restarts: ClassVar[bool] = False

    fails: Text | None = None
    """This step shows the bug that the scenario declares.

    It must fail with a check id or a message that holds these words. After it, an inactive row or a crash is only
    noted, so that a later step can show it.
    """
    cell: tuple[Name, Name] | None = None
    """A row and a column. The report gets a table that shows in this cell how the step went."""
    reports_as: Name | None = None
    """The id of the check that fails if the step cannot be taken, in the place of the step's usual one."""

    async def take(self, context: Context) -> None:
        """Act on `context.rig`, and give the results to `context.record` or `context.expect`. May raise Halt."""
        raise NotImplementedError

    @property
    def alters_host(self) -> bool:
        """Whether no other plan can use the host after it."""
        return False

    @property
    def needs_own_host(self) -> bool:
        """Whether what an earlier plan left on the host could change its result."""
        return False

    @property
    def sought(self) -> Collection[str]:
        """The names that it asks for. One that the host lacks and the plugin's code holds is the plugin's to give."""
        return ()

    @property
    def makes_up_input(self) -> bool:
        """Whether the plugin may make the agent go on in ways that no script foresees."""
        return False

    def authored(self, *, is_last: bool) -> list[Written] | None:
        """The steps of a scenario that do the same, or None if an author's verbs cannot say it.

        As the last step they must fail as this one does. Before that, they need only leave the host in the same state.
        """
        return [self.written()]

    @property
    def gist(self) -> str:
        """Its verb and the start of that key's value, for a line of progress."""
        value = self.model_dump(mode="json", by_alias=True, exclude_defaults=True).get(self.verb, "")
        text = redact(f"{self.verb} {json.dumps(value, ensure_ascii=False) if value else ''}".strip())
        return text if len(text) <= LONGEST_GIST else f"{text[:LONGEST_GIST]}…"

    def written(self) -> Written:
        """As it stands in a scenario file."""
        keys = self.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"fails", "cell"})
        value = self.model_dump(mode="json", by_alias=True)[self.verb]
        return {self.verb: value} | keys if keys or value is not None else self.verb


class TrialStep(Step):
    """A step that only dsh-e2e's own plans take. It is no part of the vocabulary."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return [] if self.only_looks and not is_last else None
