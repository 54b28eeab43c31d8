"""report.html, in a real browser."""

import json
import shutil

import msgspec
import pytest

from harness.checks.result import chain, link, same_names
from harness.drivers.ui.chromium import Browser
from harness.drivers.ui.contrast import measure_contrast
from harness.evidence.calls import Answer, Call, Input
from harness.report.contributions import Contribution
from harness.report.folder import RunFolder
from harness.report.model import Cell, Change, RepairUsed, Report
from harness.run.case import Case

MARKUP = '</pre></title>"><img src="x.png" onerror="document.title=1"><script>document.title=1</script>中文'


@pytest.fixture(scope="module")
async def browser():
    browser = Browser()
    yield await browser.connect()
    await browser.close()


@pytest.fixture
async def page(browser):
    page = await browser.new_page(viewport={"width": 1200, "height": 1600})
    page.set_default_timeout(120_000)
    yield page
    await page.close()


def report_of(test, *results, **fields):
    case = Case(test)
    for result in results:
        case.record(result)
    case.report.checks = [msgspec.structs.replace(entry, **fields) for entry in case.report.checks]
    return case.report


async def show(page, report, folder):
    """Open the page away from its evidence, as someone would who got it by mail."""
    RunFolder(folder, "run").write(report)
    await page.goto(shutil.copy(folder / "run" / "report.html", folder / "alone.html").as_uri())


async def test_a_failure_comes_first_with_all_that_explains_it(page, tmp_path):
    evidence = tmp_path / "run" / "t"
    evidence.mkdir(parents=True)
    await page.screenshot(path=evidence / "page-1.png", clip={"x": 0, "y": 0, "width": 40, "height": 30})
    (evidence / "events.jsonl").write_text('{"time": 1000, "text": "kill the host"}\n', encoding="utf-8")
    broken = chain([link("sent", "acp.jsonl:4", ""), link("listed", None, "never asked"), link("called", None, "")])
    report = report_of("a.py::test_sound", same_names(["read"], ["read"], "minimal"))
    report.absorb(
        report_of(
            "b.py::test_broken",
            broken.named("mcp.chain").blaming("engine"),
            same_names(["read", "new"], ["read", "bash"], "standard", "plugin"),
            evidence=("t/events.jsonl", "t/page-1.png"),
            again="dsh-e2e run b.py",
        )
    )
    report.cells.append(Cell("engines", "omp", "cancel", "ok"))
    report.versions["dsh"] = ["0.2.1rc2"]
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    await show(page, report, tmp_path)

    assert await page.locator("h1, h2").all_inner_texts() == [
        "Failed",
        "Failures",
        "Engines",
        "From the index of checks",
        "Passed",
    ]
    assert await page.locator(".blame").all_inner_texts() == ["blame: engine", "blame: plugin"]
    assert await page.locator(".chain li").all_inner_texts() == [
        "sent\nacp.jsonl:4",
        "listed\nnever asked",
        "called\nnot reached",
    ]
    assert await page.locator(".tools li").all_inner_texts() == ["− bash", "+ new", "read"]
    assert await page.get_by_text("dsh-e2e run b.py").is_visible()
    assert await page.get_by_text("kill the host").is_visible()
    assert await page.locator("img").evaluate("image => image.naturalWidth") == 40
    assert [url for url in requests if not url.startswith("data:")] == [page.url]

    assert not await page.get_by_text("a.py::test_sound").is_visible()
    await page.locator("#pass summary").click()
    assert await page.get_by_text("a.py::test_sound").is_visible()

    backgrounds = set()
    for scheme in ("light", "dark"):
        await page.emulate_media(color_scheme=scheme)
        backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
        for selector in ("h1", "pre", "p.quiet", "h4 .badge", ".chain .fail b", "td.pass", ".timeline a"):
            assert await measure_contrast(page.locator(selector).first, "") >= 4.5, (scheme, selector)
    assert len(backgrounds) == 2

    await page.set_viewport_size({"width": 400, "height": 800})
    assert await page.evaluate("document.documentElement.scrollWidth") <= 400


async def test_text_from_plugins_and_models_stays_text(page, tmp_path):
    evidence = tmp_path / "run" / "t"
    evidence.mkdir(parents=True)
    (evidence / "page.jsonl").write_text(json.dumps({"time": 1, "kind": MARKUP, "text": "\ud800"}), encoding="utf-8")
    results = [chain([link(MARKUP, None, MARKUP)], MARKUP).named(MARKUP), same_names([MARKUP], [MARKUP + "2"], MARKUP)]
    report = report_of(MARKUP, *results, again=MARKUP, host=MARKUP, evidence=("t/page.jsonl",))
    report.started = report.compared_with = MARKUP
    report.absorb(Report(versions={MARKUP: [MARKUP]}, notes=[MARKUP], cells=[Cell(*[MARKUP] * 4)]))
    report.repairs, report.changes = [RepairUsed(*[MARKUP] * 3)], [Change(*[MARKUP] * 5)]

    await show(page, report, tmp_path)

    assert await page.locator("img, script, [onerror]").count() == 0
    assert await page.title() == f"Failed: dsh-e2e {MARKUP}"
    for selector in ("h3", "pre", ".blame", ".chain b", ".tools li", ".again", ".timeline", "#changes td", "header p"):
        assert MARKUP in await page.locator(selector).first.inner_text()


def test_a_file_outside_the_run_is_not_shown(tmp_path):
    (tmp_path / "run" / "t").mkdir(parents=True)
    (tmp_path / "private.jsonl").write_text('{"time": 1, "text": "not for the report"}\n', encoding="utf-8")
    (tmp_path / "run" / "t" / "link.jsonl").symlink_to(tmp_path / "private.jsonl")
    names = ("t/../../private.jsonl", str(tmp_path / "private.jsonl"), "t/link.jsonl", "t/gone.png", "t/\0.log")
    RunFolder(tmp_path, "run").write(report_of("a.py", same_names([], ["bash"], "standard"), evidence=names))
    assert "not for the report" not in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")


async def test_a_contribution_opens_onto_its_calls(page, tmp_path):
    (evidence := tmp_path / "run" / "t").mkdir(parents=True)
    given = Input(kind="command", name="notes")
    calls = [Call(number=1, plugin="p", input=given, shown=f"/notes {MARKUP}", answer=Answer(text="Two notes."))]
    (evidence / "calls.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(calls) + b'{"cut off')
    report = report_of("t", same_names(["read"], ["read"], "minimal"), evidence=("t/calls.jsonl",))
    report.contributions = [Contribution("p", "command", "/notes", "suspect", "it changes nothing")]

    await show(page, report, tmp_path)

    assert "1 suspect" in await page.locator("header").inner_text()
    assert not await page.locator(".calls").is_visible()
    await page.get_by_text("it changes nothing").click()
    assert await page.locator(".calls td").all_inner_texts() == [f"/notes {MARKUP}", "Two notes.", "call 1"]
