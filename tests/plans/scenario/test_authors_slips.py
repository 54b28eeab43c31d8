"""The slips that an author makes in a page flow or an HTTP mock are named before any host starts."""

import pytest

from harness.plans.config.settings import Settings
from harness.plans.scenario.loading import load
from harness.system.errors import UsageError


@pytest.mark.parametrize(
    ("top", "step", "says"),
    [
        ("", "{click: Save, equals: Saved}", "unknown key 'equals'. Use one of:"),
        ("", "{click: Save, role: buton}", "Did you mean 'button'?"),
        ("", "{screenshot: saved}", "Write `picture`."),
        ("", "{wait: 2}", "Steps wait by themselves."),
        ("", "{hover: Save}", "remove, restart"),
        ("", "{select: Units, value: Celsius}", "unknown key 'value'"),
        ("", "{expect: {regex: a}}", "Use one of:"),
        ("", "{expect: {selector: form}}", "It belongs under `page`."),
        ("", "{expect: {page: {contains: Saved}}}", "write `text` in the place of `contains`"),
        ("", "{expect: {page: {text: a, equals: }}}", "`equals` has no text"),
        ("", "{expect: {control: {label: a, value: }}}", "`value` has no text"),
        ("", "{expect: {sent: {url: /a, body: }}}", "`body` has no text"),
        ("", "{expect: {absent: {page: {regex: /error/i}}}}", "without slashes around it"),
        ("", "{expect: {page: {regex: '(a'}}}", "this is no regular expression"),
        ("", "{expect: {page: {regex: '(?<city>a)'}}}", "Write a named group as"),
        ("", "{expect: {page: {regex: 'a{99999999999999999999}'}}}", "this is no regular expression"),
        ("", f"{{call: a, regex: '{'(' * 400}{')' * 400}{'a' * 201}'}}", "at most 1000 characters"),
        ("", "{call: a, any_answer: true, equals: b}", "does not go with `equals`"),
        ("", "{expect: {reply: {}}}", "this checks nothing"),
        ("", "{expect: {sent: {url: api.notes.test/a}}}", "must start with http:// or https://"),
        ("", "{expect: {sent: {url: 'https://notes.test/', count: 0}}}", "requests to notes.test are not recorded"),
        ("git: main", "new", "write true for a sample history"),
        ("git: [{mesage: a}]", "new", ":2: git.0.mesage: unknown key 'mesage'. Did you mean 'message'?"),
        ("git: [{message: a, files: {a: }}]", "new", "no earlier commit has 'a' to delete"),
        ("git: [{message: a, files: {a: x, a/b: y}}]", "new", "'a' is both a file and a folder"),
        ("git: [{message: a, files: {.GIT/config: x}}]", "new", "git cannot hold the path"),
        ("git: [{message: a, files: {../a: x}}]", "new", "must be a relative path"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_is_named(top, step, says, tmp_path):
    (path := tmp_path / "a.yaml").write_text(f"dsh-scenario: 1\n{top}\nsteps: [page, {step}]", encoding="utf-8")
    with pytest.raises(UsageError) as caught:
        load(path)
    assert says in str(caught.value)


def test_a_key_that_stands_too_high_is_shown_its_place(tmp_path):
    (path := tmp_path / "dsh-e2e.yaml").write_text("http: []", encoding="utf-8")
    with pytest.raises(UsageError, match="It belongs under `exercise`"):
        _ = Settings(config_path=path).config


def test_a_scenarios_answers_come_before_the_configs_and_its_history_replaces_theirs(tmp_path):
    answer = "http: [{url: 'https://notes.test/', status: %d}]"
    (config := tmp_path / "dsh-e2e.yaml").write_text(f"git: true\nexercise: {{{answer % 200}}}", encoding="utf-8")
    steps = "steps: [new, {expect: {absent: {commands: a}, sent: {url: 'https://notes.test/'}}}]"
    (path := tmp_path / "a.yaml").write_text(f"dsh-scenario: 1\ngit: false\n{answer % 500}\n{steps}", encoding="utf-8")
    file = load(path, Settings(config_path=config))
    assert ([each.status for each in file.profile.http], file.profile.git) == ([500, 200], False)
    assert not file.shares_host
