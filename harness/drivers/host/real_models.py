"""Where a config can point the host at a real model, so that a control can do without it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import yaml

VARIABLES = ("DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY")
# The rows of the provider behind which the scripted model stands, and of the others. 0.1 names its settings alike.
SCRIPTED_ROW, OTHER_ROWS = "llm-deepseek", ("llm-deepseek-account", "llm-pi-ai")
CHOOSING_ROW, SCRIPTED_PROVIDER = "agent-default-model", "deepseek-official"
ACCOUNT_KEYS = ("baseURL", "apiKey", "apiKeyEnv")
# A key in it wins over the one that we give in the environment.
CREDENTIALS = ".credentials.yaml"
_SETS_VARIABLE = re.compile(rf"(?im)^\W*(export )?({'|'.join(VARIABLES)})\b.*$")


def env_without(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name.upper() not in VARIABLES}


def rows_without(rows: Mapping[str, Any]) -> dict[str, Any]:
    kept = dict(rows)
    for row, config in rows.items():
        settings = config if isinstance(config, Mapping) else {}
        if row in OTHER_ROWS or (row == CHOOSING_ROW and settings.get("provider") not in (None, SCRIPTED_PROVIDER)):
            del kept[row]
        elif row == SCRIPTED_ROW and settings:
            kept[row] = {name: value for name, value in settings.items() if name not in ACCOUNT_KEYS}
    return kept


def patch_without(patch: Sequence[Any]) -> list[Any]:
    kept = []
    for entry in patch:
        if not (isinstance(entry, Mapping) and "config" in entry):
            kept.append(entry)
        else:
            kept += [
                {**entry, "config": each} for each in rows_without({str(entry.get("id")): entry["config"]}).values()
            ]
    return kept


def files_without(files: Mapping[str, Any]) -> dict[str, Any]:
    names = {path: PurePosixPath(path.replace("\\", "/")).name for path in files}
    return {path: _content(names[path], each) for path, each in files.items() if names[path] != CREDENTIALS}


def _content(name: str, content: Any) -> Any:
    if name == ".env" and isinstance(content, str):
        return _SETS_VARIABLE.sub("", content)
    if name not in ("settings.yaml", "cordis.patch.yml"):
        return content
    try:
        data = yaml.safe_load(content) if isinstance(content, str) else content
    except yaml.YAMLError:
        # Such as one with `!!js`. The guard still stops the connection.
        return content
    kept = rows_without(data) if isinstance(data, Mapping) else patch_without(data) if isinstance(data, list) else data
    return content if kept == data else kept
