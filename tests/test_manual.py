"""The manual's links lead somewhere, its reference is current, and its examples work."""

import json
import re
import shutil
from importlib import import_module

import pytest
import yaml

from harness import schemas
from harness.cli import dispatch
from harness.drivers.acp.recipe import choose
from harness.plans.config.settings import Settings
from harness.plans.scenario.loading import load
from harness.schemas import reference
from harness.system.paths import KEY_REFERENCE, PLUGINS
from tests.manual import DOCS, ROOT, Reader, blocks, commands, opening_example

READMES = [ROOT / "README.md", ROOT / "README.zh.md"]
PAGES = [*READMES, ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def anchors(page):
    """Those that GitHub makes of the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)]


def links(page):
    """Each relative link, as its file and its anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def examples(*languages):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page), 1)
        if block.language in languages
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_to_its_file_and_to_one_heading(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    headings = {file: anchors(file) for file in {file for file, anchor in links(page) if anchor}}
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and headings[file].count(anchor) != 1] == []


def test_the_readmes_lead_to_every_page():
    assert set(DOCS.glob("*.md")) - {file for readme in READMES for file, _ in links(readme)} == set()


def test_every_page_opens_with_the_title_that_explain_lists():
    assert [page.name for page in PAGES if not page.read_text(encoding="utf-8").startswith("# ")] == []


def test_the_reference_is_current_and_explains_every_key():
    config, scenario = (json.loads((schemas.FOLDER / f"{name}.json").read_bytes()) for name in ("config", "scenario"))
    page = KEY_REFERENCE.read_text(encoding="utf-8")
    assert page == reference.as_page(config, scenario), "run: python -m harness.schemas"

    groups = [config, scenario, *config["$defs"].values(), *scenario["$defs"].values()]
    keys = {key for group in groups for key in group.get("properties", ())}
    assert keys - set(re.findall(r"(?m)^(?:\||### Step) `([\w-]+)`", page)) == set()
    assert re.findall(r"(?m)^.*\| +\|$", page) == []


@pytest.mark.parametrize("example", examples("yaml"))
def test_every_yaml_example_loads(example, tmp_path):
    for plugin in PLUGINS.iterdir():
        (tmp_path / plugin.relative_to(ROOT)).mkdir(parents=True)
    (file := tmp_path / "example.yaml").write_text(example.text, encoding="utf-8")
    keys = yaml.safe_load(example.text)
    if "dsh-scenario" in keys:
        assert load(file, Settings(plugin=str(tmp_path))).profile.plugins
    elif "command" in keys:
        assert choose(str(file)).recipe.command
    else:
        assert Settings(config_path=file).config.model_fields_set == set(keys)


@pytest.mark.parametrize("example", examples("sh", "console"))
def test_every_command_line_parses(example, monkeypatch, pytestconfig):
    """Each command stops where it would begin its work."""
    for name in (*dispatch.COMMANDS, "watch.command"):
        monkeypatch.setattr(import_module(f"harness.cli.{name}"), "main", lambda *_: 0)
    assert commands(example), "a console block starts its commands with `$ `. Mark mere output as `text`."
    for (program, *arguments), _ in commands(example):
        if program == "dsh-e2e":
            assert dispatch._run(arguments) == 0
        for option in (word.partition("=")[0] for word in arguments if word.startswith("--dsh-")):
            pytestconfig.getoption(option)


@pytest.mark.parametrize(
    ("page", "exit_codes"),
    [
        pytest.param("scenarios", [0], marks=pytest.mark.nightly),
        pytest.param("reproduce", [0, 0, 1], marks=pytest.mark.thorough),
        pytest.param("writing-tests", [0], marks=pytest.mark.thorough),
        pytest.param("check", [0], marks=pytest.mark.nightly),
        pytest.param("bridges", [0], marks=pytest.mark.nightly),
    ],
)
def test_the_opening_example_prints_what_the_page_shows(page, exit_codes, run_cli, tmp_path):
    reader = Reader(run_cli, tmp_path)
    reader.follow(opening_example(DOCS / f"{page}.md"))
    assert reader.exit_codes == exit_codes


@pytest.mark.nightly
def test_init_prints_what_the_page_on_ci_shows(run_cli, tmp_path):
    reader = Reader(run_cli, shutil.copytree(ROOT / "examples" / "tutorial", tmp_path / "plugin"))
    reader.follow(opening_example(DOCS / "ci.md"))
    assert reader.exit_codes == [0]


@pytest.mark.nightly
def test_the_other_python_examples_pass(run_cli, tmp_path):
    first, *others = (block.text for block in blocks(DOCS / "writing-tests.md") if block.language == "python")
    imports = first.partition("async def")[0]
    (tmp_path / "test_mine.py").write_text("\n".join([imports, *others]), encoding="utf-8")
    run = run_cli("run", "test_mine.py", "--engine", "scripted")
    assert run.code == 0, run.output
    assert f"{len(others)} passed in" in run.output
