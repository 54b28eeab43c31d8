"""End-to-end verification of DSH plugins, presets and ACP engines. docs/writing-tests.md lists the public API."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Profile": "harness.drivers.host.profile",
    "Defect": "harness.evidence.records",
    "TextMatch": "harness.system.matching",
    "RpcError": "harness.system.errors",
    **dict.fromkeys(
        ("Usage", "call", "cut", "echo", "http_error", "max_tokens", "say", "stall"), "harness.drivers.llm.answers"
    ),
}
__all__ = ["checks", *_HOMES]  # noqa: F822 - a subpackage


def __getattr__(name: str) -> Any:
    # Loaded on first use, because pytest imports this package in every run.
    if name not in _HOMES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
