"""Where a config can point the host at a real model, so that a control can do without it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import yaml

VARIABLES = ("DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY")
# The host's rows that give a provider its address and key, or choose the provider. 0.1 names its settings alike.
ROWS = ("agent-default-model", "llm-deepseek", "llm-deepseek-account", "llm-pi-ai")
# A key in it wins over the one that we give in the environment.
CREDENTIALS = ".credentials.yaml"
_SETS_VARIABLE = re.compile(rf"(?im)^\W*(export )?({'|'.join(VARIABLES)})\b.*$")


def is_row(row: object) -> bool:
    return row in ROWS


def patch_without(patch: Sequence[Any]) -> list[Any]:
    return [entry for entry in patch if not (isinstance(entry, Mapping) and is_row(entry.get("id")))]


def files_without(files: Mapping[str, Any]) -> dict[str, Any]:
    names = {path: PurePosixPath(path.replace("\\", "/")).name for path in files}
    return {path: _content(names[path], each) for path, each in files.items() if names[path] != CREDENTIALS}


def _content(name: str, content: Any) -> Any:
    if name == ".env" and isinstance(content, str):
        return _SETS_VARIABLE.sub("", content)
    if name not in ("settings.yaml", "cordis.patch.yml") or not any(row in str(content) for row in ROWS):
        return content
    try:
        data = yaml.safe_load(content) if isinstance(content, str) else content
    except yaml.YAMLError:
        # Such as one with `!!js`. The guard still stops the connection.
        return content
    if isinstance(data, Mapping):
        return {row: settings for row, settings in data.items() if not is_row(row)}
    return patch_without(data) if isinstance(data, list) else content
