"""The user's npm settings as we hand them to package managers, and the secrets that such settings hold."""

import base64
import contextlib
import functools
import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from harness.system import cache, isolation, scratch
from harness.system.redaction import keep_login_secret, keep_secret, keep_secrets_in

NETWORK_VARIABLES = re.compile(
    r"p?npm_config_.+|(https?|no|all)_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|git_ssl_cainfo", re.IGNORECASE
)
# `npm run` exports these for its own project, and they would send us there.
PROJECT_SETTINGS = re.compile(r"npm_config_(local_prefix|cache|workspaces?|global|dry_run|json)", re.IGNORECASE)
SETTINGS_FILES = (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml")
# Handing over one of these would give a build the user's real folders.
ISOLATED_VARIABLES = {*isolation.FOLDERS, *isolation.INHERITED, "TMPDIR", "TEMP", "TMP"}

VARIABLE = re.compile(r"\$\{(\w+)[^}\n]*\}")
SETTING = re.compile(r"^[ \t]*+([^#;=\n]++)=(.+)", re.MULTILINE)
# A login, in the syntax of any of the settings files.
LOGIN = re.compile(
    r"""(_auth|token|password|AuthIdent|\botp|\bkey)(?:["']?[ \t]*[=:]|["'] )[ \t]*(?:"(.+?)"|'(.+?)'|([^\s;]+))""",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"\w+://(?:([^/]*)@)?[^/]*(.*)")
# Words, a scope or a version. Masking these would garble every message.
ORDINARY = re.compile(r"@?[a-z]+([-_.,][a-z]+)*|v?\d+(\.\d+)+")
SHORTEST_TOKEN_IN_PATH = 16


def registry_settings() -> dict[str, str]:
    """The variables that carry the user's settings. They name a copy of the npmrc, as `npm config set` writes to it."""
    settings = _from_environment()
    text = VARIABLE.sub(_filled_if_isolated, "\n".join(map(_text_of, _npmrc_files(settings))))
    text = re.sub(r"(?m)^([^=\n]+=[ \t]*)~(?=[/\\])", lambda found: found[1] + Path.home().as_posix(), text)
    named = {name: os.environ[name] for name in VARIABLE.findall(text) if name in os.environ}
    lines = [*SETTING.findall(text), *settings.items()]
    _keep_logins_secret("\n".join(f"{name}={value}" for name, value in lines), named)
    for value in (value.strip().strip("\"'") for _, value in lines if "${" not in value):
        if not ORDINARY.fullmatch(value):
            _keep_value_secret(value)
    for value in named.values():
        _keep_value_secret(value)
    keep_secrets_in(settings)
    return settings | named | {"npm_config_userconfig": str(_copy_of_npmrc(text))}


def settings_files() -> list[Path]:
    """Those of the user's that reach a build. Yarn also reads the ones in the folders above its project."""
    above = (folder / name for folder in cache.cache_dir().parents for name in SETTINGS_FILES)
    return [file for file in dict.fromkeys([*_npmrc_files(_from_environment()), *above]) if os.path.isfile(file)]  # noqa: PTH113


def keep_logins_secret(files: Iterable[Path]) -> None:
    for file in files:
        _keep_logins_secret(_text_of(file), {})


def _from_environment() -> dict[str, str]:
    return {
        name.lower() if name.upper().startswith("NPM_CONFIG_") and "/" not in name else name: value
        for name, value in os.environ.items()
        if NETWORK_VARIABLES.fullmatch(name) and not PROJECT_SETTINGS.fullmatch(name)
    }


def _npmrc_files(settings: Mapping[str, str]) -> list[Path]:
    """The global one, which npm would not find from an isolated home, and then the user's, which wins."""
    if sys.platform == "win32":
        usual_prefix = Path(os.environ.get("APPDATA", ""), "npm")
    else:
        usual_prefix = Path(shutil.which("node") or "node").resolve().parent.parent
    of_machine = Path(settings.get("npm_config_prefix") or usual_prefix, "etc", "npmrc")
    return [
        Path(settings.get("npm_config_globalconfig") or of_machine).absolute(),
        Path(settings.get("npm_config_userconfig") or Path.home() / ".npmrc").absolute(),
    ]


def _text_of(file: Path) -> str:
    with contextlib.suppress(OSError):
        return file.read_text(encoding="utf-8-sig", errors="replace")
    return ""


def _filled_if_isolated(variable: re.Match[str]) -> str:
    return os.environ.get(variable[1], variable[0]) if variable[1].upper() in ISOLATED_VARIABLES else variable[0]


@functools.cache
def _copy_of_npmrc(text: str) -> Path:
    (copy := scratch.new_folder("npm") / "npmrc").write_text(text, encoding="utf-8")
    return copy


def _keep_logins_secret(text: str, variables: Mapping[str, str]) -> None:
    text = VARIABLE.sub(lambda variable: variables.get(variable[1], variable[0]), text)
    keep_secrets_in(text)
    for login in LOGIN.finditer(text):
        if not (value := login[login.lastindex or 0]).startswith("$"):
            forms = [value]
            # npm keeps a password, or a name and a password, in base64.
            with contextlib.suppress(ValueError):
                forms.append(base64.b64decode(value, validate=True).decode())
            for form in forms:
                keep_secret(form)
                keep_secret(form.partition(":")[2])


def _keep_value_secret(value: str) -> None:
    """Where a file or a registry is stays readable. Some registries have a token in their address."""
    if address := ADDRESS.fullmatch(value):
        keep_login_secret(address[1] or "")
        in_path = [part for part in re.split(r"[/?&=]", address[2]) if len(part) >= SHORTEST_TOKEN_IN_PATH]
        for part in (*in_path, *re.findall(r"[?&][^=&]*=([^&]+)", address[2])):
            if not ORDINARY.fullmatch(part):
                keep_secret(part)
    elif not os.path.exists(value):  # noqa: PTH110
        keep_secret(value)
