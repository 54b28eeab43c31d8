"""All the steps, and how one is read. Each is a mapping with one verb, and the keys that go with that verb."""

import functools
import importlib
import pkgutil
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Union

from pydantic import BeforeValidator, Discriminator, Tag, TypeAdapter

from harness import steps
from harness.steps.expect import Expect
from harness.steps.step import Step, TrialStep
from harness.system.documents import UnknownKey
from harness.system.spelling import nearest, suggest


def _kinds() -> Iterator[type[Step]]:
    for module in pkgutil.walk_packages(steps.__path__, f"{steps.__name__}."):
        for value in list(vars(importlib.import_module(module.name)).values()):
            if isinstance(value, type) and issubclass(value, Step) and "verb" in vars(value):
                yield from [value] * (not issubclass(value, TrialStep))


VERBS = {kind.verb: kind for kind in sorted(_kinds(), key=lambda kind: kind.verb)}
_FIELDS = {
    verb: {field.alias or name: field for name, field in kind.model_fields.items()} for verb, kind in VERBS.items()
}
# What those who know Playwright or Cypress write first.
_OTHER_WORDS = {
    **dict.fromkeys(("check", "uncheck"), "Write `click` for a checkbox."),
    **dict.fromkeys(("type", "input"), "Write `fill`, with the text under `value`."),
    **dict.fromkeys(("wait", "sleep"), "Steps wait by themselves. To wait for a text, write `expect: {page: ...}`."),
    "screenshot": "Write `picture`.",
    "goto": "Write `page` to open the page, and then `click` or `visit`.",
    "assert": "Write `expect`.",
}
_BARE_WORDS = tuple(verb for verb, fields in _FIELDS.items() if not fields[verb].is_required())


def _with_one_verb(step: Any) -> dict[str, Any]:
    if isinstance(step, str):
        if step not in VERBS:
            hint = "Put a colon and a space after the verb." if step.replace(":", " ").split()[:1] in _SPLIT else ""
            raise ValueError(f"unknown step {step[:80]!r}. {hint or _hint_for(step)}")
        step = {step: None}
    if not isinstance(step, dict) or not step:
        raise ValueError("expected a step here, such as `- prompt: hello` or `- restart`")
    verbs = [key for key in step if key in VERBS]
    # A verb may also be a key of another verb's step.
    verb, *others = [key for key in verbs if not any(key in _FIELDS[other] for other in verbs if other != key)] or [
        None
    ]
    if verb is None:
        raise _no_verb(step)
    if others:
        remedy = (
            "Indent it under `expect`, or start" if verb == "expect" and others[0] in Expect.model_fields else "Start"
        )
        raise ValueError(f"{verb!r} and {others[0]!r} stand in one step. {remedy} a new step with '- {others[0]}'.")
    if verb == "expect" and (stray := [key for key in step if key in Expect.model_fields]):
        raise ValueError(f"indent {stray[0]!r} further, so that it stands under `expect`")
    if step[verb] is None and verb not in _BARE_WORDS:
        raise ValueError(f"{verb!r} needs a value after its colon")
    if step[verb] is not None and _FIELDS[verb][verb].annotation is type(None):
        raise ValueError(f"{verb!r} takes no value. Write `- {verb}`, or `- {verb}:` with other keys right below it.")
    return {verb: step[verb]} | step


def _no_verb(step: dict[Any, Any]) -> ValueError:
    if unknown := [key for key in step if not any(key in fields for fields in _FIELDS.values())]:
        if unknown[0] in Expect.model_fields:
            return ValueError(f"{unknown[0]!r} is a key of `expect`. Write `- expect: {{{unknown[0]}: ...}}`.")
        return UnknownKey(unknown[0], list(VERBS), _hint_for(str(unknown[0])))
    return ValueError(f"this step has no verb. If {next(iter(step))!r} belongs to the step above, remove its '-'.")


def _hint_for(word: str) -> str:
    """`skill` and `move` are no slips for `kill` and `remove`. Only the same letters, in any case and order, are."""
    letters = sorted(word.casefold())
    safe = [verb for verb, kind in VERBS.items() if not (kind.restarts or verb == "cancel") or sorted(verb) == letters]
    return _OTHER_WORDS.get(word) or (
        suggest(word, safe) if nearest(word, safe) else f"Use one of: {', '.join(VERBS)}."
    )


def _tag(step: dict[str, Any]) -> str:
    # The tag becomes part of an error's place, where it must not be taken for a key.
    return f"<{next(iter(step))}>"


_SPLIT = [[verb] for verb in VERBS]
_Tagged: Any = Union[tuple(Annotated[kind, Tag(f"<{verb}>")] for verb, kind in VERBS.items())]  # noqa: UP007
_Written: Any = Union[(Literal[_BARE_WORDS], *VERBS.values())]
AnyStep: Any = Annotated[_Tagged, Discriminator(_tag), BeforeValidator(_with_one_verb, json_schema_input_type=_Written)]


def parse(written: object) -> Step:
    step: Step = _reader().validate_python(written)
    return step


@functools.cache
def _reader() -> TypeAdapter[Any]:
    return TypeAdapter(AnyStep)
