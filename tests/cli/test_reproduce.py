import itertools
from dataclasses import dataclass

import pytest
import yaml

from harness.cli import main
from harness.plans.from_export.privacy import Scrubber
from harness.session_log import write_log
from tests.log_oracle.builder import LogBuilder, text_block
from tests.log_oracle.old_formats import in_format_0, in_format_3

WINDOWS_PROJECT = "C:\\Users\\张 三\\项目"


@dataclass
class Made:
    code: int
    said: str
    text: str

    @property
    def steps(self):
        return yaml.safe_load(self.text)["steps"]

    @property
    def calls(self):
        replies = [reply for step in self.steps if "replies" in step for reply in step["replies"]]
        return [(reply["call"], reply.get("arguments")) for reply in replies if isinstance(reply, dict)]


@pytest.fixture
def reproduce(tmp_path, capsys):
    numbers = itertools.count()

    def run(log, *options):
        write_log(source := tmp_path / "log.jsonl.zstd", log.header, log.rows)
        target = tmp_path / "回归" / f"{next(numbers)}.yaml"
        code = main(["reproduce", str(source), "-o", str(target), *options])
        said = "".join(capsys.readouterr()).replace(str(tmp_path), "").replace(tmp_path.as_posix(), "")
        return Made(code, said, target.read_text("utf-8") if target.exists() else "")

    return run


def calling(*calls, **options):
    log = LogBuilder(**options)
    log.turn("Do it", "Done.", *((name, arguments, "result") for name, arguments in calls))
    return log


@pytest.mark.parametrize("convert", [lambda log: log, in_format_3, in_format_0])
def test_a_session_becomes_its_turns_then_restart_resume_and_export(reproduce, convert):
    log = LogBuilder(cwd=WINDOWS_PROJECT)
    log.add("agent-preset/selected", {"agentPreset": "code"})
    log.turn("读一下", "好了", ("read", {"file_path": WINDOWS_PROJECT + "\\src\\new.txt"}, "private result"))

    made = reproduce(convert(log.log()))

    assert made.steps == [
        {"new": "standard"},
        {"switch": "ptc"},
        {
            "prompt": "读一下",
            "replies": [{"call": "read", "arguments": {"file_path": "${workspace}/src/new.txt"}}, "好了"],
        },
        "restart",
        {"prompt": "Continue after the restart."},
        {"expect": {"preset": "ptc", "log": "valid", "kept": ["tools", "history"]}},
        "export",
    ]
    assert "1 x the session's folder, by ${workspace}" in made.said
    assert not any(private in made.text + made.said for private in ("张", "private result"))


def test_each_ending_is_played_again(reproduce):
    log = LogBuilder()
    log.start_turn("Fail")
    log.end_turn("error", error={"message": "overloaded", "status": 503})
    log.start_turn("Stop")
    log.assistant(text_block("Half"))
    log.end_turn("aborted")
    log.add("session/end-seed", {})
    log.start_turn("Crash")

    assert reproduce(log).steps[1:8] == [
        {"prompt": "Fail", "replies": [{"error": 400, "text": "overloaded"}], "ends": "error"},
        {"prompt": "Stop", "replies": [{"stall": "Half"}]},
        "cancel",
        "restart",
        {"prompt": "Crash", "replies": [{"stall": "..."}]},
        "kill",
        {"prompt": "Continue after the restart."},
    ]


UNSAFE = [
    ("bash", {"command": "echo unsafe"}),
    ("pwsh", {"command": "echo unsafe"}),
    ("run_code", {"code": "return 'unsafe'"}),
    ("web_fetch", {"url": "https://unsafe.example"}),
    ("mcp__docs__search", {"query": "unsafe"}),
    ("some_plugins_tool", {"text": "unsafe"}),
    ("read", {"file_path": "/unsafe/notes"}),
    ("read", {"path": "https://unsafe.example"}),
    ("write", {"file_path": "/project/../unsafe", "content": ""}),
    ("write", {"filePath": "D:\\unsafe", "content": ""}),
    ("write", {"file_path": ".git/hooks/unsafe", "content": ""}),
    ("glob", {"pattern": "/unsafe/**"}),
]


def test_what_is_not_known_to_be_safe_is_left_out_unless_asked_for(reproduce):
    safe = [("write", {"file_path": "src/a.txt", "content": "../x"}), ("grep", {"pattern": "^a..b$"})]
    log = calling(*UNSAFE, *safe, ("exit_plan_mode", {"plan": ""}))

    made = reproduce(log)

    assert made.calls == safe
    assert "unsafe" not in made.text
    assert "1 x a call of bash: it runs a command" in made.said
    assert reproduce(log, "--keep", "bash").calls == [UNSAFE[0], *safe]
    assert [name for name, _ in reproduce(log, "--keep", "all").calls] == [name for name, _ in UNSAFE + safe]


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("see /work/app/a.txt, not /work/apple", "see ${workspace}/a.txt, not /work/apple"),
        ("/home/alice/notes /Users/bob/.dsh/x /root/y", "${home}/notes ${home}/x ${home}/y"),
        ("打开C:\\Users\\张 三\\a.txt 吧", "打开${home}/a.txt 吧"),
        ('"c:\\\\users\\\\Bob\\\\a" /mnt/c/Users/Bob/a', '"${home}/a" ${home}/a'),
        ("https://example.org/home/page src/root/x", "https://example.org/home/page src/root/x"),
        ("用这个sk-0123456789abcdef0123吧", "用这个[redacted]吧"),
        ("ghp_" + "a" * 36, "[redacted]"),
        ("Authorization: Bearer abcdefgh.ijk", "Authorization: Bearer [redacted]"),
        ("postgres://app:swordfish@db/x", "postgres://app:[redacted]@db/x"),
        ('export DB_PASSWORD="swordfish"; 密码：hunter22', 'export DB_PASSWORD="[redacted]"; 密码：[redacted]'),
        ("my password is hunter2024.", "my password is [redacted]"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc", "[redacted]"),
        ("token = readToken(); the token expired", "token = readToken(); the token expired"),
    ],
)
def test_home_paths_and_secrets_are_replaced(text, scrubbed):
    assert Scrubber("/work/app", []).text(text) == scrubbed


def test_a_secret_is_masked_wherever_it_comes_back(reproduce):
    log = LogBuilder()
    log.turn("What is in it?", "It says q7w8e9r0t1.", ("read", {"file_path": ".env"}, "API_KEY=q7w8e9r0t1"))
    log.turn("Log in", "Done.", ("login", {"user": "u", "password": "pw"}, "ok"))
    made = reproduce(log, "--keep", "login")
    assert "q7w8e9r0t1" not in made.text + made.said
    assert made.calls[-1] == ("login", {"user": "u", "password": "[redacted]"})
    assert "2 x a secret, by [redacted]" in made.said


def test_the_plugins_that_the_log_shows_are_named_and_so_is_a_refusal(reproduce):
    log = LogBuilder(preset="acp-omp")
    log.start_turn("Hello")
    log.request("read", "word_count", "mcp__docs__search")
    log.user(text_block("Remember"), source={"kind": "plugin:memory"})
    log.add("plugin:notes/saved", {}, ignorable=True)
    log.add("tool/call", {**log.at, "callId": "c", "name": "read", "arguments": "{}"})
    log.end_turn()

    made = reproduce(log)

    assert (made.code, made.steps[0]) == (0, {"new": "acp-omp"})
    for named in ("preset acp-omp", "memory, which", "notes, which", "server docs", "tools word_count", "[tool-call]"):
        assert named in made.said
        assert named in made.text


def test_a_skill_that_was_used_comes_along(reproduce):
    log = LogBuilder()
    log.start_turn("/greet please")
    entries = [{"name": "greet", "description": "Say hello"}, {"name": "diary", "description": "Private"}]
    log.user(text_block("Skills"), source={"kind": "skill-catalog", "entries": entries})
    log.end_turn()
    assert yaml.safe_load(reproduce(log).text)["skills"] == {"greet": "Say hello"}


def test_a_long_session_keeps_its_latest_turns(reproduce):
    log = LogBuilder()
    for number in range(120):
        log.turn(f"Prompt {number}", "x" * (5000 if number == 119 else 1))
    made = reproduce(log)
    assert made.steps[1]["prompt"] == "Prompt 20"
    assert "20 x a turn before the last 100" in made.said
    assert "1 x a long text" in made.said


def test_a_logs_text_stays_text_in_the_file(reproduce):
    prompt = "no\n---\nplugin: evil # \u2028 &a *a"
    log = LogBuilder()
    log.turn(prompt, "123", ("x\nplugin: evil", {}, ""))
    made = reproduce(log)
    assert list(yaml.safe_load(made.text)) == ["dsh-scenario", "title", "steps"]
    assert made.steps[1] == {"prompt": prompt, "replies": ["123"]}


def test_bad_usage_loses_nothing(tmp_path, capsys):
    for name in ("one", "two"):
        write_log(tmp_path / "logs" / name / "session.v4.jsonl", calling().header, calling().rows)
    (tmp_path / "mine.yaml").write_text("mine", encoding="utf-8")
    for source, target, says in [
        ("logs/one", "mine.yaml", "was not written"),
        ("logs/one", "new.txt", "must end in .yaml"),
        ("logs", "new.yaml", "several sessions"),
        ("mine.yaml", "new.yaml", "not a DSH session log"),
    ]:
        assert main(["reproduce", str(tmp_path / source), "-o", str(tmp_path / target)]) == 2
        assert says in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"logs", "mine.yaml"}
    assert (tmp_path / "mine.yaml").read_text(encoding="utf-8") == "mine"
