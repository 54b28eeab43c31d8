"""Install the project outside the checkout, from a wheel and from a git URL, and run a suite from another folder."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path, cwd: Path) -> None:
    print("$", *command, flush=True)
    subprocess.run(command, cwd=cwd, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="dsh e2e 安装 ") as name:
        place = Path(name)
        programs = place / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
        pip = (programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check")
        run(sys.executable, "-m", "venv", "venv", cwd=place)
        run(*pip, "wheel", "--no-deps", ROOT, cwd=place)
        for source, suite in ((next(place.glob("*.whl")), "presets"), (f"git+{ROOT.as_uri()}", "host/test_sandbox.py")):
            run(*pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", source, cwd=place)
            run(programs / "dsh-e2e", "run", suite, "--report-dir", "报告", cwd=place)
            checks = json.loads((place / "报告" / "report.json").read_bytes())["checks"]
            if not checks or not all(check["test"].startswith(suite) for check in checks):
                sys.exit(f"the report is not that of {suite}")
            run(*pip, "uninstall", "--yes", "dsh-e2e", cwd=place)


if __name__ == "__main__":
    main()
