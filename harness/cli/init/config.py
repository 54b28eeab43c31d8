"""The config and the starter scenario of a plugin, from what the discovery found."""

import re
from typing import Any

from harness.plans.check.discovery import Discovery
from harness.run.repeat import VERSION
from harness.system.yaml_writer import dump

ENGINE_KEYS = {"command": "${engine.command}", "args": "${engine.args}"}
EXPECT_EXAMPLE = """\
# expect:
#   tools:
#     standard: {names: [my_tool]}
#   calls:
#     - {tool: my_tool, arguments: {text: hello}, contains: hello}"""


def expectations(found: Discovery) -> str:
    tools = {preset: {"names": names} for preset, names in found.tools.items()}
    pinned = {key: value for key, value in (("tools", tools), ("contributes", found.contributes)) if value}
    return dump({"expect": pinned}).rstrip() if pinned and not found.is_bridge else EXPECT_EXAMPLE


def bridge_wiring(found: Discovery) -> str:
    """As comments: only the author knows which keys start the engine, and `rows` replaces a row's whole config."""
    rows = {row.id: _with_engine(row.config) for row in found.rows if row.id and "command" in str(row.config)}
    rows = rows or {next((row.id for row in found.rows if row.id), "my-plugin"): ENGINE_KEYS}
    preset = next(iter(found.contributes.get("preset", [])), "acp-e2e")
    wiring = {"rows": rows, "bridge": {"preset": preset}} if found.is_bridge else {"bridge": {"preset": "acp-e2e"}}
    return re.sub("(?m)^", "# ", dump(wiring).rstrip())


def _with_engine(config: Any) -> Any:
    if isinstance(config, list):
        return [_with_engine(each) for each in config]
    if not isinstance(config, dict):
        return config
    return config | ENGINE_KEYS if "command" in config else {key: _with_engine(each) for key, each in config.items()}


def starter_scenario(found: Discovery) -> str:
    preset = "standard" if "standard" in found.tools else next(iter(found.tools), "standard")
    tools = {"tools": {"names": found.tools[preset]}} if found.tools else {}
    steps = [
        {"new": preset},
        {"prompt": "Hello", "replies": ["Hello to you."]},
        {"expect": {"reply": "Hello to you.", **tools, "log": "valid"}},
    ]
    name = next(iter(found.tools.get(preset, [])), "my_tool")
    comment = (
        "Run it with `dsh-e2e run scenarios`. To call a tool, add steps such as:\n"
        f"  - {{call: {name}, arguments: {{text: hello}}, contains: hello}}"
    )
    return dump({"dsh-scenario": VERSION, "title": "A session with the plugin answers", "steps": steps}, comment)
