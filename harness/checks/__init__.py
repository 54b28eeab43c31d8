"""Pure functions from evidence to a verdict, one module for each family: `checks.resume.same_tools(before, after)`."""

from importlib import import_module, util
from types import ModuleType


def __getattr__(family: str) -> ModuleType:
    if util.find_spec(f"{__name__}.{family}") is None:
        raise AttributeError(f"there is no family of checks named {family!r}")
    return import_module(f"{__name__}.{family}")
