"""What counts as a secret, in which spellings it is found, and what must stay readable."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.system import redaction
from harness.system.redaction import (
    MASK,
    keep_secret,
    keep_secrets_in,
    redact,
    redact_and_learn,
    redact_bytes,
    redact_values,
)
from harness.system.yaml_writer import dump

PLANTED = "planted-value"
QUOTINGS = [
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    lambda text: text.replace("\\", "\\\\").replace("'", "\\'"),
    lambda text: quote(text, safe="!'()*"),
    quote,
    quote_plus,
]
awkward = st.text("\"'\\/+&%= <@#!é密😀\n\tab1", max_size=6)


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(redaction, "_secrets", {})


@pytest.mark.parametrize(
    "config",
    [
        *(
            {name: PLANTED}
            for name in ("apiKey", "DB_PASS", "smtpPwd", "GITHUB_PAT", "API_KEY_2", "TOKEN_PROD", "密码")
        ),
        {"credentials": {"github": PLANTED}},
        {"apiKeys": [PLANTED]},
        {"headers": [{"name": "Authorization", "value": f"Basic {PLANTED}"}]},
        {"args": ["--api-key", PLANTED]},
        {"args": [f"--password={PLANTED}"]},
        {"url": f"postgres://app:{PLANTED}@db.invalid/app"},
        {"url": f"redis://:{PLANTED.replace('-', '%2D')}@db.invalid"},
        {"url": f"https://api.invalid/v1?key={PLANTED}"},
        {"a.json": json.dumps({"deep": {"credential": PLANTED}})},
        {".env": f"MODE=fast\r\nexport SMTP_PASS='{PLANTED}'\r\n"},
        {"a.toml": f'[service]\ncookie = "{PLANTED}"'},
        {"a.yaml": f"service:\n  licenceKey: {PLANTED} # ours"},
    ],
    ids=str,
)
def test_a_configured_secret_is_masked_where_it_stands_alone(config):
    assert redact(f"saw {PLANTED}.") == f"saw {PLANTED}."
    keep_secrets_in(config)
    assert redact(f"saw {PLANTED}.") == f"saw {MASK}."


@pytest.mark.parametrize("name", ["model", "apiKeyEnv", "TOKEN_URL", "author", "bypass", "PWD", "keywords"])
def test_another_setting_stays_readable(name):
    keep_secrets_in({name: PLANTED, "auth": "optional", "maxTokens": 10_000_000, "credentials": {"user": "ada-1815"}})
    keep_secrets_in("token: undefined")
    assert redact(text := f"{PLANTED} undefined optional 10000000 ada-1815") == text


@pytest.mark.parametrize(
    "text",
    [
        "pushed with <ghp_" + "a" * 36 + ">",
        "line\\n<sk-" + "b" * 20 + ">",
        "<AKIA" + "C" * 16 + "> is the id",
        "<eyJhbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl>",
        "mysql://root:<p@ssword>@db.invalid",
        "SERVICE_API_KEY=<abcd-efgh>",
        "İİ password: <swordfish>",
        '{\\"accessToken\\":\\"<a1b2c3d4>\\"}',
        "authorization: 'Basic <dXNlcjpwYXNz>'",
        "<-----BEGIN PRIVATE KEY-----\\nMIIE+v/Q\\n-----END PRIVATE KEY-----> was read",
    ],
)
def test_a_secret_that_nobody_configured_is_found_by_shape_or_label(text):
    before, _, rest = text.partition("<")
    secret, _, after = rest.partition(">")
    assert redact(before + secret + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "missing API key: DEEPSEEK_API_KEY",
        "invalid token: expired. password: required",
        "const token = config.auth.token; secret = readSecret()",
        "npm_config_fetch_retry_maxtimeout and task-0123456789abcdef0123",
        '{"token":12345678,"max_tokens":100000}',
        "http://127.0.0.1:3080/@scope/name and git+ssh://git@host.invalid",
        "PWD=/home/app/work apiKey: ${env.KEY}",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@settings(max_examples=300)
@given(awkward, awkward, awkward, st.lists(st.sampled_from(QUOTINGS), max_size=3), st.booleans())
def test_a_secret_is_masked_however_it_is_quoted(head, middle, tail, quotings, in_html):
    text = keep_secret(f"{head}Zq7x{middle}Wv9k{tail}")
    for quoting in [*quotings, *[html.escape] * in_html]:
        text = quoting(text)
    masked = redact(f"before {text} after")
    assert ("Zq7x" in masked, "Wv9k" in masked, masked[:6], masked[-5:]) == (False, False, "before", "after")


@given(st.text(max_size=5))
def test_a_secret_is_masked_in_base64(user):
    coded = base64.b64encode(f"{user}:{keep_secret(PLANTED)}".encode()).decode()
    assert PLANTED[3:-3].encode() not in b"".join(base64.b64decode(each + "==") for each in redact(coded).split(MASK))


pieces = ["token", "password", "://u:", "@", "Bearer ", "sk-", "a1b2c3d4e5f6g7h8", "-----BEGIN PRIVATE KEY-----"]
texts = st.lists(st.sampled_from([*pieces, *"\"'\\:= \n密"]), max_size=10).map("".join)


@settings(max_examples=300)
@given(st.dictionaries(texts, texts | st.integers(), max_size=3))
def test_json_stays_json(record):
    keep_secret('a1b2c3d4e5f6g7h8"a')
    assert isinstance(json.loads(redact(json.dumps(record))), dict)


def test_a_secret_that_a_strangers_log_has_labelled_is_masked_where_it_comes_back():
    assert redact_and_learn("it is q7w8e9r0t1, from API_KEY=q7w8e9r0t1") == f"it is {MASK}, from API_KEY={MASK}"
    assert redact("q7w8e9r0t1") == MASK


def test_a_placeholder_is_no_secret():
    keep_secrets_in(rows := {"token": "${witness.token}", "a.env": "API_KEY=${model.key}"})
    assert redact_values(rows) == rows


def test_a_saved_scenario_keeps_its_shape():
    keep_secrets_in(env := {"API_KEY": PLANTED, "password": "abcdef", "DB_PASS": 12345678, "SIZE": 3})
    saved = redact(dump(redact_values({"env": env, "steps": [{"prompt": f"{PLANTED} is mine"}]})))
    assert yaml.safe_load(saved) == {
        "env": dict.fromkeys(env, MASK) | {"SIZE": 3},
        "steps": [{"prompt": f"{MASK} is mine"}],
    }


@given(st.binary())
def test_bytes_without_a_secret_stay_as_they_are(data):
    assert redact_bytes(data) == data


@pytest.mark.parametrize("piece", ["token=", "://a:", "eyJ", "\\", "%25", "sk-", "a", "password ", "...", "- "])
def test_a_long_repetition_is_searched_to_its_end(piece):
    """A pattern that backtracks would take hours here."""
    keep_secret('"' + PLANTED)
    keep_secrets_in(piece * 50_000)
    assert PLANTED not in redact(piece * 50_000 + f' "{PLANTED}')
