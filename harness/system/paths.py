"""Where the shipped suites, fixtures and manual are, and where a run's report goes."""

import os
from datetime import datetime
from pathlib import Path

# They are inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent

JS = _PACKAGE / "drivers" / "js"
SUITES = _ROOT / "suites"
FIXTURES = _ROOT / "fixtures"
PLUGINS = FIXTURES / "plugins"
MANUAL = _ROOT / "docs"
CHECK_INDEX = MANUAL / "checks.md"
KEY_REFERENCE = MANUAL / "reference.md"
REPORTS = "reports"


def new_report_path(base: Path, given: str | Path | None) -> Path:
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(2).hex()}"
    return base / (Path(REPORTS, name) if given is None else given)
