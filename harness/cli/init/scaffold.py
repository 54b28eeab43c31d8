"""The files that `dsh-e2e init` writes into a plugin's repository."""

import json
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from harness.cli.init.config import bridge_wiring, expectations, starter_scenario
from harness.plans.check.discovery import Discovery
from harness.plans.config.settings import CONFIG_NAME
from harness.system.errors import UsageError

TEMPLATES = Path(__file__).with_name("templates")
SCHEMA = Path(__file__).parents[2] / "schemas" / "config.json"
FROM_VARIABLE = "${{ vars.DSH_E2E_SOURCE }}"


@dataclass(frozen=True)
class Scaffold:
    """`folder` is the plugin's, as an absolute path. `source` is where the workflow's pip gets dsh-e2e, if we know."""

    folder: Path
    source: str | None

    @property
    def root(self) -> Path:
        """GitHub reads workflows only at the top of a repository, which may hold several plugins."""
        return next((above for above in (self.folder, *self.folder.parents) if (above / ".git").exists()), self.folder)

    @property
    def has_plugin(self) -> bool:
        return (self.folder / "package.json").is_file()

    def files(self, found: Discovery) -> dict[Path, str]:
        place = self.folder.relative_to(self.root).as_posix()
        name = "-".join(["dsh-e2e", *re.findall(r"\w+", place)])
        source = _quoted(self.source) if self.source else FROM_VARIABLE
        values = {"name": name, "folder": _quoted(place), "source": source}
        values |= {part: _render(f"{part}.yml", **values).rstrip() for part in ("settings", "install", "report")}
        plugin = "plugin: ." if self.has_plugin else "# plugin: ."
        workflows = self.root / ".github" / "workflows"
        return {
            self.folder / CONFIG_NAME: _render(
                "config.yaml", plugin=plugin, expect=expectations(found), bridge=bridge_wiring(found)
            ),
            self.folder / "scenarios" / "first.yaml": starter_scenario(found),
            self.folder / "dsh-e2e.schema.json": SCHEMA.read_text(encoding="utf-8"),
            workflows / f"{name}.yml": _render("nightly.yml", **values),
            workflows / f"{name}-check.yml": _render("pull-request.yml", **values),
        }


def _render(template: str, **values: str) -> str:
    text = (TEMPLATES / template).read_text(encoding="utf-8")
    return re.sub(r"@\{(\w+)\}", lambda place: values[place[1]], text)


def _quoted(text: str) -> str:
    if "${{" in text or not text.isprintable():
        raise UsageError(f"{text!r} cannot stand in a workflow, because it holds '${{{{' or a control character.")
    return json.dumps(text, ensure_ascii=False)


def checked_source(source: str) -> str:
    source = source.strip().replace("\\", "/")
    if "/" not in source and not source.endswith(".whl"):
        remedy = "Give git+https://ADDRESS@COMMIT or the path of a wheel in the repository."
        raise UsageError(f"--source {source}: dsh-e2e is not on PyPI, so a name would find a stranger's. {remedy}")
    if re.search(r"https?://[^/]*@", source):
        raise UsageError("--source holds a login, which would be committed. Put it in a secret, and edit the workflow.")
    return source


def own_source() -> str | None:
    """The address that this copy was installed from, if another machine can use it."""
    origin = json.loads(metadata.distribution("dsh-e2e").read_text("direct_url.json") or "{}")
    address = urlsplit(origin.get("url", ""))
    if address.scheme != "https" or address.username or address.query:
        return None
    vcs, inner = origin.get("vcs_info"), origin.get("subdirectory")
    source: str = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    return f"{source}#subdirectory={inner}" if inner else source
