"""The steps of a scenario. Each is a mapping with one verb, and the keys that go with that verb."""

from typing import Annotated, Any, ClassVar, Literal, Union

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Discriminator, Field, JsonValue, Tag

from harness.drivers.acp.scripted.faults import FAULTS
from harness.expectations.keys import ExpectedRoute, ExpectedRpc, HostPath, Name
from harness.plans.config.keys import PluginSource
from harness.scenario.expect_keys import Expect, as_list, one_of
from harness.scenario.replies import Replies
from harness.system.documents import Section, UnknownKey, suggest
from harness.system.paths import FIXTURES
from harness.system.placeholders import fill

ENDINGS = ("completed", "error", "aborted", "max-tokens", "blocked", "any")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("write some text here")
    return text


def in_fixtures(path: Any) -> Any:
    return fill(path, {"fixtures": str(FIXTURES)})


Source = Annotated[PluginSource, BeforeValidator(in_fixtures)]
Text = Annotated[str, AfterValidator(_not_blank)]
Fault = Annotated[str, one_of(*FAULTS)]


def _require_verb(schema: dict[str, Any], model: "type[Step]") -> None:
    schema["required"] = [model.verb]


class Step(Section):
    model_config = ConfigDict(json_schema_extra=_require_verb)

    verb: ClassVar[str]

    fails: Text | None = None
    """This step shows the declared bug, by a failure whose check id or message holds these words."""
    cell: tuple[Name, Name] | None = None
    """The row and column under which the report's table shows how this step went."""


class New(Step):
    """Create a session. Later steps act on it."""

    verb = "new"
    new: Name = "standard"
    """Its preset."""
    name: Name | None = None
    """A name for `use`."""


class Use(Step):
    """Go back to an earlier session."""

    verb = "use"
    use: Name
    """The name that `new` gave it."""


class Switch(Step):
    """Change the preset of a blank session, by the RPC that the page's picker calls."""

    verb = "switch"
    switch: Name
    """The new preset."""


class TurnStep(Step):
    replies: Replies = Field(default_factory=list)
    """One for each model request, the host's or an engine's. Without any, the model says one new sentence."""
    ends: Annotated[Literal["completed", "error", "aborted", "max-tokens", "blocked", "any"], one_of(*ENDINGS)] = (
        "completed"
    )
    """How the turn must end."""

    @property
    def stalls(self) -> bool:
        return bool(self.replies) and self.replies[-1].stall is not None


class Prompt(TurnStep):
    """Send a prompt and wait for its turn to end, or for a last reply that stalls."""

    verb = "prompt"
    prompt: Text
    """What the user says."""


class Cancel(Step):
    """Cancel the turn that a stalled reply keeps running. It must end as aborted."""

    verb = "cancel"
    cancel: None = None


class Export(Step):
    """Download the session. The zip must open and equal the stored log."""

    verb = "export"
    export: None = None


class Restart(Step):
    """Stop the host as a user would, and start it again."""

    verb = "restart"
    restart: None = None
    repairs: bool = True
    """With false, the host starts as shipped, without the repairs of dsh-e2e."""


class Kill(Step):
    """Kill the host, and start it again."""

    verb = "kill"
    kill: None = None


class Add(Step):
    """Install a plugin with `dsh plugin add`."""

    verb = "add"
    add: Source | None = None
    """A folder or tarball relative to this file, or an npm spec. Without it, the plugin under test."""


class Remove(Step):
    """Uninstall a plugin with `dsh plugin remove`."""

    verb = "remove"
    remove: Name | None = None
    """Its package name. Without it, the plugin under test."""


class Patch(Step):
    """Edit the profile's cordis.patch.yml, which the host reloads."""

    verb = "patch"
    patch: list[dict[str, JsonValue]]
    """The entries that follow those that the host started with. They replace those of an earlier `patch` step."""


class Rpc(Step, ExpectedRpc):
    """Call an RPC method and check its answer."""

    verb = "rpc"
    method: Annotated[str, Field(pattern=r"^[\w.$-]+(/[\w.$-]+)*$", alias="rpc")]
    """The method, such as agentPresets/list."""


class Route(Step, ExpectedRoute):
    """Send an HTTP request to the host, logged in, and check its answer."""

    verb = "route"
    path: Annotated[HostPath, Field(alias="route")]
    """The path, with its query if it has one."""


class Witness(Step):
    """Run a turn in which the model calls the MCP witness, and follow its nonce from party to party."""

    verb = "witness"
    witness: None = None


class Misbehave(Step):
    """Give the scripted engine faults, from now on."""

    verb = "misbehave"
    misbehave: Annotated[list[Fault], BeforeValidator(as_list, json_schema_input_type=list[Fault] | Fault)]
    """The faults. With [], it is sound again."""


class Page(Step):
    """Open the web UI. It must become usable. Later steps act on the session on screen."""

    verb = "page"
    page: Annotated[Literal["en", "zh"], one_of("en", "zh")] = "en"
    """Its language."""


class Pick(Step):
    """Choose a preset in the page's picker."""

    verb = "pick"
    pick: Name
    """The preset's id."""


class Send(TurnStep):
    """Type a prompt in the page, send it, and wait for its turn to end."""

    verb = "send"
    send: Text
    """What the user types."""


class Click(Step):
    """Click something in the page."""

    verb = "click"
    click: Text
    """Its text or label."""


class Open(Step):
    """Open a session from the page's sidebar. That resumes it."""

    verb = "open"
    open: Name
    """The name that `new` gave it."""


class Download(Step):
    """Download the session on screen through the page's menu, and check it as `export` does."""

    verb = "download"
    download: None = None


class ExpectStep(Step):
    """Check what has happened so far."""

    verb = "expect"
    expect: Expect


_KINDS: tuple[type[Step], ...] = (
    *(New, Use, Switch, Prompt, Cancel, Export, Restart, Kill, Add, Remove, Patch, Rpc, Route, Witness, Misbehave),
    *(Page, Pick, Send, Click, Open, Download, ExpectStep),
)
VERBS = {kind.verb: kind for kind in _KINDS}
_FIELDS = {
    verb: {field.alias or name: field for name, field in kind.model_fields.items()} for verb, kind in VERBS.items()
}
_BARE_WORDS = tuple(verb for verb, fields in _FIELDS.items() if not fields[verb].is_required())


def _with_one_verb(step: Any) -> dict[str, Any]:
    if isinstance(step, str):
        if step not in VERBS:
            hint = "Put a colon and a space after the verb." if step.replace(":", " ").split()[:1] in _SPLIT else ""
            raise ValueError(f"unknown step {step[:80]!r}. {hint or suggest(step, list(VERBS))}")
        step = {step: None}
    if not isinstance(step, dict) or not step:
        raise ValueError("expected a step here, such as `- prompt: hello` or `- restart`")
    verb, *others = [key for key in step if key in VERBS] or [None]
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
    return step


def _no_verb(step: dict[Any, Any]) -> ValueError:
    if unknown := [key for key in step if not any(key in fields for fields in _FIELDS.values())]:
        if unknown[0] in Expect.model_fields:
            return ValueError(f"{unknown[0]!r} is a key of `expect`. Write `- expect: {{{unknown[0]}: ...}}`.")
        return UnknownKey(unknown[0], list(VERBS))
    return ValueError(f"this step has no verb. If {next(iter(step))!r} belongs to the step above, remove its '-'.")


def _tag(step: dict[str, Any]) -> str:
    # The tag becomes part of an error's place, where it must not be taken for a key.
    return next(f"<{key}>" for key in step if key in VERBS)


_SPLIT = [[verb] for verb in VERBS]
_Tagged: Any = Union[tuple(Annotated[kind, Tag(f"<{verb}>")] for verb, kind in VERBS.items())]  # noqa: UP007
_Written: Any = Union[(Literal[_BARE_WORDS], *_KINDS)]
AnyStep: Any = Annotated[_Tagged, Discriminator(_tag), BeforeValidator(_with_one_verb, json_schema_input_type=_Written)]
