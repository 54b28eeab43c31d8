"""What `doctor` says, in Chinese where that is the system's language and in English elsewhere."""

import functools
import locale
import os
from pathlib import Path

import yaml

LANGUAGE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def language() -> str:
    """Windows has none of the variables, and names its languages in English."""
    chosen = next(filter(None, map(os.environ.get, LANGUAGE_VARIABLES)), None) or locale.getlocale()[0] or ""
    return "zh" if chosen.lower().startswith(("zh", "chinese")) else "en"


@functools.cache
def phrases() -> dict[str, dict[str, str]]:
    """By key and language."""
    return dict(yaml.safe_load(Path(__file__).with_name("phrases.yaml").read_bytes()))


def say(key: str, **values: object) -> str:
    return phrases()[key][language()].format(**values)


def say_title(title: str) -> str:
    """That of a stage of the ordinary day. A scenario's own title stays as it is."""
    return say(key) if (key := f"stage {title}") in phrases() else title


def listed(names: list[str]) -> str:
    return say("comma").join(names[:-1]) + say("and") * (len(names) > 1) + "".join(names[-1:])
