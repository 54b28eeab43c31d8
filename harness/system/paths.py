"""Where the shipped suites and fixtures are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent

JS = _PACKAGE / "drivers" / "js"
SUITES = _ROOT / "suites"
FIXTURES = _ROOT / "fixtures"
PLUGINS = FIXTURES / "plugins"
