"""A YAML file gives what its author meant, or a message with its line. Never something else, in silence."""

import contextlib
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.system import redaction
from harness.system.documents import Document, RelativePath, Section
from harness.system.errors import UsageError
from harness.system.yaml_writer import dump

many = settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture])
PIECES = [
    *"#:：，-'\"\\\n\t\r \u3000\u200b“”【】[]{},&*!|>=%.~\x07\x85",
    "a",
    "C:",
    "notes",
    ".txt",
    "1",
    "密",
    "null",
    "<<",
]
texts = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
names = st.sampled_from(["rows", "prompt", "lacks", "size"]) | texts
values = st.recursive(
    texts | st.integers() | st.booleans() | st.none() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(redaction, "_secrets", {})

    def read(text, encoding="utf-8"):
        (path := tmp_path / "a.yaml").write_bytes(text.encode(encoding))
        return Document(path).data

    return read


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("steps:\n  - prompt: Close ticket #7 today", 2, "'#7 today' is read as a comment"),
        ("selector: div #main", 1, "read as a comment"),
        ("rows:\r\n  密: {}\r\n  colour: #0af", 3, "`colour` has no text"),
        ('a: 1\nlacks: "D:\\build\\readme"', 2, "backslash in D:\\bu"),
        ('file: "open src\\notes.md"', 1, "single quotes"),
        ('plugin: ".\\tools"', 1, "backslash"),
        ('file: "${workspace}\\notes"', 1, "backslash"),
        ('workspace:\n  "docs\\notes.txt": milk', 2, "single quotes"),
        ('files: {"C:\\temp": 1}', 1, "backslash"),
        ('file: "docs\\_index"', 1, "backslash"),
        ("rows:\n  r:\n    大小：3", 3, "full-width colon"),
        ("rows:\n  r: size：3", 2, "full-width colon"),
        ("rows:\n  r:\n    size:3", 3, "a colon and a space"),
        ("rows:\n  r:\n    size = 3", 3, "a colon and a space"),
        ("patch:\n  - id：r", 2, "full-width colon"),
        ("rows: {r: {size:3}}", 1, "read as one key"),
        ("arguments: {text: Hello, world}", 1, "holds a comma"),
        ("absent: [read，write]", 1, "full-width comma"),
        ("lacks: [密码，口令]", 1, "full-width comma"),
        ("lacks: 【a, b】", 1, "full-width brackets"),
        ("lacks: “秘密”", 1, "curly quotes"),
        ("absent: [re\u200bad]", 1, "U+200B"),
        ("absent:\n  - read\n    - write", 2, "'- write' below is read as more of this text"),
        ("lacks:\n  -word", 2, "a plain '-' and a space"),
        ("a: 1\nb: !!binary aGk=", 2, "the tag !!binary"),
        ("a: !!int ''", 1, "number cannot be read"),
        ("a: " + "9" * 5000, 1, "number cannot be read"),
        ("a: 1\nb: \x1b[0m", 2, "U+001B"),
        ("a: 1\na\u3000: 2", 2, "stands twice"),
        ("a: &a [*a]", 1, "nested deeper than the limit"),
        ("a: " + "[" * 100_000, 1, "nested deeper than the limit"),
        (f"a: &a {'[' * 30}{']' * 30}\nb: {'[' * 30}*a{']' * 30}", 2, "nested deeper than the limit"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 50}]", 2, "limit of 4 MB"),
        (f"a: &a [{'1, ' * 999}]\nb: [{'*a, ' * 999}]", 2, "limit of 500,000 values"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_slip_is_named_with_its_line(read, text, line, says):
    with pytest.raises(UsageError, match=rf"a\.yaml:{line}: ") as caught:
        read(text)
    assert says in str(caught.value)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("prompt: hello there # a remark", "hello there"),
        ("prompt: hello there  #a remark", "hello there"),
        ("prompt: 'ticket #7' #remark", "ticket #7"),
        ("prompt: C# and a#b", "C# and a#b"),
        ("preset: standard #默认", "standard"),
        ("turn: 30 #30s", 30),
        ("absent: [read\u3000, \u202awrite]", ["read", "write"]),
        ("fresh: true\xa0", True),
        ("lacks: '\u3000'", "\u3000"),
        ('text: "one\\ntwo\\tthree"', "one\ntwo\tthree"),
        ('text: "Q:\\nwhy? a.txt\\nb.txt"', "Q:\nwhy? a.txt\nb.txt"),
        ('file: "C:\\\\temp\\\\notes.txt"', "C:\\temp\\notes.txt"),
        ("replies:\n  - note：done\n  - “yes”", ["note：done", "“yes”"]),
        ("replies: [你好，世界]", ["你好，世界"]),
        ("args:\n  - --port\n  - npm:a", ["--port", "npm:a"]),
        ("step: {restart, repairs: false, fails: }", {"restart": None, "repairs": False, "fails": None}),
        ("signs: [=, <<, .inf]", ["=", "<<", ".inf"]),
        ("a: [&one {x: 1}, {<<: *one, y: 2}]", [{"x": 1}, {"x": 1, "y": 2}]),
    ],
    ids=ascii,
)
def test_what_is_clear_is_read(read, text, meant):
    assert list(read(text).values()) == [meant]


@pytest.mark.parametrize("typed", ["+8613800", "0x1F", "1_000", "1.10"])
def test_a_number_where_text_is_wanted_stays_as_typed(read, typed):
    class Wanted(Section):
        text: str

    assert Wanted.model_validate(data := read(f"text: {typed}")).text == typed
    assert read(dump(data)) == json.loads(json.dumps(data))


def test_a_secret_anywhere_in_a_file_is_masked(read):
    read("steps: [{arguments: {password: open-sesame, key: shopping-list}}]")
    assert redaction.redact("open-sesame shopping-list") == "[redacted] shopping-list"


def test_half_an_emoji_is_written_so_that_it_can_be_read(read):
    assert read(dump({"prompt": "cut \ud83d"})) == {"prompt": "cut \ufffd"}


@many
@given(st.dictionaries(names, values, min_size=1, max_size=3))
def test_what_we_write_reads_back_the_same(read, data):
    assert read(dump(data)) == data


@settings(many, max_examples=50)
@given(st.dictionaries(names, values, min_size=1), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_a_file_saved_on_windows_reads_the_same(read, data, encoding):
    assert read(dump(data).replace("\n", "\r\n"), encoding) == data


@settings(many, max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, "a: ", "\n  ", "- ", "!!int ", "!!set ", "&a ", "*a", "? ", "---"])))
def test_any_text_gives_plain_data_or_a_message(read, pieces):
    with contextlib.suppress(UsageError):
        assert json.dumps(read("".join(pieces)), allow_nan=False)


@pytest.mark.parametrize("path", [r"docs\notes", r"a\test\readme", r"文档\01.txt", r"a\x41\n", r"a\N1", r"a\_1"])
def test_no_escape_becomes_part_of_a_files_name(tmp_path, path):
    class Files(Section):
        files: dict[RelativePath, str]

    (file := tmp_path / "a.yaml").write_text(f'files:\n  "{path}": milk', encoding="utf-8")
    with pytest.raises(UsageError, match=r"(?s)a\.yaml:2: .*single quotes"):
        Document(file).validate(Files)
    file.write_text(f"files:\n  '{path}': milk", encoding="utf-8")
    assert Document(file).validate(Files).files == {path.replace("\\", "/"): "milk"}
