"""The keys under `expect` in dsh-e2e.yaml."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from harness.system.documents import RelativePath, Section

PROMPT = "${prompt}"


def _on_the_host(path: str) -> str:
    if not path.startswith("/") or path.startswith("//") or not path.isprintable():
        raise ValueError(f"{path!r} must be a path on the host that starts with one '/', such as /my-plugin/status")
    return path


def _fits_a_header(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("a header holds one line of ASCII only. Percent-encode other characters.")
    return text.strip()


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1)]
HostPath = Annotated[str, AfterValidator(_on_the_host)]
Headers = dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Annotated[str, AfterValidator(_fits_a_header)]]
Arguments = dict[str, JsonValue]
Method = Annotated[Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"], BeforeValidator(_upper)]
Theme = Annotated[Literal["light", "dark"], BeforeValidator(_lower)]


class _WithText(Section):
    @model_validator(mode="before")
    @classmethod
    def _text_is_there(cls, data: Any) -> Any:
        """Counted as absent, `contains: #fff` would pass whatever comes back."""
        if isinstance(data, dict) and data.get("contains", "") is None:
            raise ValueError("`contains` has no text. Put a text that starts with # in quotes, or remove the key.")
        return data


class ExpectedTools(Section):
    """The tools that the host offers its model."""

    count: Annotated[int, Field(ge=0)] | None = None
    """How many there are, the host's own included."""
    names: list[Name] = Field(default_factory=list)
    """Tools that must be among them."""
    absent: list[Name] = Field(default_factory=list)
    """Tools that must not be among them."""
    schemas_list_required: bool = False
    """Every object schema of the tools in `names` must have a `required` list. Some providers insist on it."""

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if self.count is None and not self.names and not self.absent:
            raise ValueError("add `count`, `names` or `absent`")
        if self.schemas_list_required and not self.names:
            raise ValueError("`schemas_list_required` applies to the tools in `names`. List them there.")
        if both := set(self.names) & set(self.absent):
            raise ValueError(f"{min(both)!r} stands in both `names` and `absent`. Keep one.")
        return self


class ExpectedResult(_WithText):
    """A call of a tool, and its result."""

    tool: Name
    """The tool's name."""
    arguments: Arguments = Field(default_factory=dict)
    """Its arguments."""
    contains: str = ""
    """Text that the result must hold."""
    error: bool = False
    """Whether the result must be an error. Otherwise it must not be one."""


class ExpectedCall(ExpectedResult):
    """A tool call that the scripted model makes, and its result."""

    preset: Name = "standard"
    """The preset of the session. Calls with the same preset share one session."""


class ExpectedRoute(_WithText):
    """An HTTP request to the host, logged in, and its answer."""

    path: HostPath
    """The path, with its query if it has one."""
    method: Method = "GET"
    """The HTTP method."""
    headers: Headers = Field(default_factory=dict)
    """Extra request headers."""
    body: JsonValue = None
    """The request's body. Text is sent as it is, anything else as JSON."""
    status: Annotated[int, Field(ge=100, le=599)] = 200
    """The status of the answer."""
    contains: str = ""
    """Text that the answer must hold."""
    matches: JsonValue = None
    """JSON that the answer must match. Its objects may have more keys."""


class ExpectedRpc(Section):
    """A call of an RPC method, and its answer."""

    method: Annotated[str, Field(pattern=r"^[\w.$-]+(/[\w.$-]+)*$")]
    """The method, such as agentPresets/list."""
    arguments: Arguments = Field(default_factory=dict)
    """Its arguments, by parameter name."""
    matches: JsonValue = None
    """JSON that the value must match. Its objects may have more keys."""
    error: Name | None = None
    """Text that the error's code or message must hold. Without it, the call must succeed."""

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if self.error and self.matches is not None:
            raise ValueError("a call that fails has no value to match. Keep `error` or `matches`.")
        return self


class ExpectedSight(Section):
    """Something that the page must show, in a colour that can be told from its background."""

    text: str = ""
    """Text to look for."""
    selector: str = ""
    """A CSS or Playwright selector. With `text`, the element must hold that text."""
    click: list[Name] = Field(default_factory=list)
    """Labels to click first, in order, such as [More, Settings, My plugin]."""
    themes: list[Theme] = Field(default=["light", "dark"], min_length=1)
    """The colour schemes to look in."""
    language: Annotated[Literal["en", "zh"], BeforeValidator(_lower)] = "en"
    """The page's language."""

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if not self.text.strip() and not self.selector.strip():
            raise ValueError("add `text` or `selector`")
        return self


class ExpectedTask(Section):
    """The MCP tool that runs an agent task and answers when the task has ended."""

    tool: Name
    """The tool's name."""
    arguments: Arguments = Field(default={"prompt": PROMPT})
    """Its arguments. ${prompt} stands for the task's text."""
    preset: Name = "standard"
    """The task must have every tool of this preset."""
    tools: ExpectedTools | None = None
    """The task's tools, if they are not those of a preset."""

    @model_validator(mode="after")
    def _carries_the_prompt(self) -> Self:
        if PROMPT not in json.dumps(self.arguments):
            raise ValueError(f"one of the arguments must hold {PROMPT}, which stands for the task's text")
        return self


class ExpectedServer(Section):
    """An MCP server that the plugin runs, over streamable HTTP."""

    path: HostPath = "/mcp"
    """The path of its endpoint."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Its port on 127.0.0.1, if it does not use the host's web server."""
    headers: Headers = Field(default_factory=dict)
    """Request headers, such as Authorization. The host's login cookie is not sent."""
    tools: list[Name] = Field(default_factory=list)
    """Tools that it must list."""
    calls: list[ExpectedResult] = Field(default_factory=list)
    """Calls of tools that run no agent."""
    task: ExpectedTask | None = None
    """The tool that runs an agent task. It is checked against the scripted model and the stored log."""


class Expectations(Section):
    """What the plugin must do. It is checked in the order of these keys."""

    tools: dict[Name, ExpectedTools] = Field(default_factory=dict)
    """Preset id -> the tools that its sessions have."""
    calls: list[ExpectedCall] = Field(default_factory=list)
    """Tool calls to make, in order."""
    routes: list[ExpectedRoute] = Field(default_factory=list)
    """HTTP requests to send, in order."""
    rpc: list[ExpectedRpc] = Field(default_factory=list)
    """RPC methods to call, in order."""
    workspace: dict[RelativePath, str | None] = Field(default_factory=dict)
    """Path under the sessions' working folder -> text that the file must hold by then."""
    page: list[ExpectedSight] = Field(default_factory=list)
    """What the page must show."""
    mcp_server: ExpectedServer | None = None
    """An MCP server that the plugin runs."""
