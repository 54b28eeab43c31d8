import json

import pytest

from harness.plans.config.keys import Config
from harness.system.documents import Document
from harness.system.errors import UsageError

CLEAN = "expect:\n  routes:\n    - path: /状态\n      method: PUT\n      status: 201\n"


@pytest.fixture
def read(tmp_path):
    def config(text):
        path = tmp_path / "dsh-e2e.yaml"
        path.write_bytes(text.encode())
        return Document(path).validate(Config)

    return config


@pytest.mark.parametrize(
    "text",
    ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n\r\n"), CLEAN.replace("PUT", "put"), CLEAN.replace("201", "'201'")],
)
def test_a_file_as_people_save_it(read, text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize("typed", ["1.10", "2.50", "0123", "12:30", "42", "no", "2024-01-02"])
def test_unquoted_text_stays_as_typed(read, typed):
    config = read(f"env:\n  X: {typed}\nexpect:\n  calls:\n    - tool: t\n      contains: {typed}\n")
    assert (config.env["X"], config.expect.calls[0].contains) == (typed, typed)


def test_numbers_stay_numbers(read):
    config = read("rows: {r: [1.50, 0, -3, 0.5, 0x10]}\nexpect: {calls: [{tool: t, arguments: {n: 1.50}}]}")
    assert json.dumps([config.rows["r"], config.expect.calls[0].arguments]) == '[[1.5, 0, -3, 0.5, 16], {"n": 1.5}]'


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("expect:\n  tool: {}", ":2: expect.tool: unknown key 'tool'. Did you mean 'tools'?"),
        ("expect:\n  tools:\n    standard: {}", ":3: expect.tools.standard: add `count`, `names` or `absent`"),
        ("expect: {tools: {a: {names: x}}}", "expected a list here"),
        ("expect: {tools: {a: {names: [x], absent: [x]}}}", "'x' stands in both"),
        ("expect: {tools: {a: {count: 1, schemas_list_required: true}}}", "applies to the tools in `names`"),
        ("expect:\n  calls:\n    - contains: x", ":3: expect.calls.0: add the key 'tool'"),
        ("expect:\n  calls:\n    - tool: x\n      contains: #fff", "`contains` has no text"),
        ("expect: {calls: [{tool: x, contains: {a: 1}}]}", "expected text here"),
        ("expect: {routes: [{path: status}]}", "must be a path on the host"),
        ("expect: {routes: [{path: /a, headers: {X-Name: 名}}]}", "ASCII only"),
        ("expect: {rpc: [{method: a/b, error: x, matches: 1}]}", "Keep `error` or `matches`"),
        ("expect: {page: [{themes: [dark]}]}", "add `text` or `selector`"),
        ("expect: {workspace: {../out.txt: x}}", "without '..'"),
        ("expect: {mcp_server: {task: {tool: run, arguments: {task: hi}}}}", "must hold ${prompt}"),
        ('workspace: {"a\\0": x}', "no file can have the name"),
        (f"files: {{{'名' * 90}: x}}", "more than 255 bytes"),
        ('env: {A: "\\0"}', "cannot hold a NUL"),
        ("rows:\n\tr: 1", "Line 2 has a tab"),
        ("rows:\n  a:\xa01\n  b: 2", "Line 2 has a no-break or full-width space"),
        ("rows:\n  r:\n\u3000\u3000size: 1", "has a no-break or full-width space"),
        ("env:\n  A：1", "full-width colon"),
        ("plugin：.\nenv: {}", "Line 1 has a full-width colon"),
        ("env:\n  A:1", "Put a space after the colon"),
        ("```yaml\nenv: {}\n```", "Markdown fence"),
    ],
)
def test_a_mistake_is_named(read, text, says):
    with pytest.raises(UsageError) as caught:
        read(text)
    assert says in str(caught.value)
