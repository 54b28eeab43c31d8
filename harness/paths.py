"""Where the shipped suites and fixtures are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent

SUITES = _ROOT / "suites"
FIXTURES = _ROOT / "fixtures"
PLUGINS = FIXTURES / "plugins"
