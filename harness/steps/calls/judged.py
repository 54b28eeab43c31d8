"""The keys by which `call`, `command`, `route` and `rpc` keep a value from their answer, or have it judged."""

from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from harness.evidence.calls import Answer, Condition, Input
from harness.steps.context import Context
from harness.steps.keys import Name, WithText, has_one_group, one_of
from harness.steps.step import Step
from harness.system.errors import Halt
from harness.system.matching import search

CONDITIONS = tuple(filter(None, get_args(Condition)))


class CallingStep(Step):
    """A step that calls one contribution."""

    keep: dict[Annotated[str, Field(pattern=r"^\w+$")], Annotated[Name, AfterValidator(has_one_group)]] = Field(
        default_factory=dict
    )
    """For each name, a regular expression with one group.

    Later steps get what the group finds in the answer as `${NAME}`, or as a number with `${NAME.number}`.
    """
    any_answer: bool = False
    """Make the call under the guard, and judge it as `check` does.

    Any answer or refusal passes, and a programming error fails.
    """
    under: Annotated[Condition, one_of(*CONDITIONS)] = ""
    """Trouble to cause during the call.

    Its online services fail in this way, or its first write fails, or a stranger sends the request. This key needs
    `any_answer`.
    """

    @model_validator(mode="after")
    def _is_judged_in_one_way(self) -> Self:
        if self.under and not self.any_answer:
            raise ValueError("`under` needs `any_answer: true`")
        judging = {*WithText.model_fields, "error", "matches", "status", "replies"}
        if self.any_answer and (other := self.model_fields_set & judging):
            raise ValueError(f"`any_answer` does not go with `{min(other)}`. Keep one.")
        return self

    def keep_from(self, context: Context, answer: str) -> None:
        for name, pattern in self.keep.items():
            if not (found := search(pattern, [answer])):
                raise Halt(
                    "scenario.step",
                    f"{pattern!r} finds nothing to keep in the answer {answer[:500]!r}",
                    symptom="unmet",
                )
            context.kept |= {name: found[1]} | ({f"{name}.number": int(found[1])} if found[1].isdecimal() else {})

    async def judged(
        self, context: Context, kinds: tuple[str, ...], name: str, value: dict[str, Any], preset: str = ""
    ) -> Answer:
        """`name` is that of the contribution, or a path below it."""
        from harness.steps.calls.examiner import examiner_of
        from harness.steps.calls.inventory import contributed

        examiner = await examiner_of(context)
        if context.current and not preset:
            examiner.caller.sessions.use(context.current.session)
        listed = await contributed(context, await examiner.caller.sessions.of(preset))
        serving = [
            each
            for each in listed
            if each.kind in kinds and (each.name == name or (each.prefix and name.startswith(each.name)))
        ]
        if not serving:
            raise Halt("exercise.usable", f"the plugin has no {kinds[0]} {name}", symptom="lacking")
        target = max(serving, key=lambda each: len(each.name))
        if target.kind == "rpc" and target.prefix:
            value = {"path": value["path"], "body": value["body"].get("payload")}
        given = Input(
            kind=target.kind, name=target.name, value=context.fill(value), preset=preset, condition=self.under
        )
        answer = (await examiner.examine(target, given.but(way="turn") if target.kind == "tool" else given)).answer
        if not any(not result.ok for result in context.results):
            self.keep_from(context, answer.whole)
        return answer

    @property
    def alters_host(self) -> bool:
        return self.any_answer

    @property
    def makes_up_input(self) -> bool:
        return self.any_answer
