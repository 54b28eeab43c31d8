"""Controls by name, on a form that is put into the real page."""

import pytest
import pytest_asyncio

from harness import TextMatch, checks
from harness.drivers.host.builds import find_build
from harness.drivers.rig import Rig
from harness.drivers.ui.operable import NO_FONT
from harness.system.errors import Halt

pytestmark = pytest.mark.thorough

FORM = """
<div role="dialog" aria-label="Notes: 设置" style="position: fixed; inset: 0; z-index: 99999; background: white">
  <button onclick="out.value = 'by the button'">Save</button> <h3 onclick="out.value = 'by the heading'">Save</h3>
  <a href="#" aria-label='Say "hi"' onclick="out.value = 'by the link'; return false">?</a>
  <label>Name <input></label> <label>Key <input type="password" value="not for messages"></label>
  <label><input type="checkbox"> Shout</label> <input aria-label="Id" readonly> <button disabled>Send</button>
  <label>Units <select><option value="m">Metres</option><option value="ft">Feet</option></select></label>
  <button onclick="list.hidden = false">Colour</button>
  <div id="list" role="listbox" hidden><div role="option" onclick="out.value = 'red'">Red</div></div>
  <div style="position: relative"><button>Hidden</button><div class="veil" style="position: absolute; inset: 0"></div>
  </div>
  <iframe srcdoc="<button onclick='parent.out.value = `in the frame`'>Framed</button>"></iframe>
  <p role="alert">The disk is full.</p> <p><b>12</b>   notes</p> <output id="out"></output>
</div>"""
BRIEF = 0.3


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def page():
    rig = Rig(await find_build())
    try:
        await rig.prepare()
        await rig.start()
        page = await rig.page()
        # The host's notice has to be gone first.
        await page.click("More")
        await page.press("Escape")
        await page.raw.evaluate("(form) => document.body.insertAdjacentHTML('beforeend', form)", FORM)
        yield page
    finally:
        await rig.close()
        rig.discard()


async def failure(action):
    with pytest.raises(Halt) as caught:
        await action
    return caught.value


@pytest.mark.parametrize(
    ("label", "role", "outcome"),
    [
        ("Save", None, "by the heading"),
        ("Save", "button", "by the button"),
        ('Say "hi"', None, "by the link"),
        ("?", "link", "by the link"),
        ("Framed", None, "in the frame"),
    ],
)
async def test_a_control_is_found_by_its_label_and_role(page, label, role, outcome):
    await page.click(label, role=role)
    assert await page.raw.locator("#out").inner_text() == outcome


@pytest.mark.turns_red("page.control")
async def test_fields_and_lists_take_values_and_tell_them(page, red):
    await page.fill("Name", "艾达")
    await page.click("Shout", role="checkbox")
    await page.select("Units", "Feet")
    await page.select("Colour", "Red")
    name, shout, units = [await page.control(label) for label in ("Name", "Shout", "Units")]
    assert (name.value, name.checked, shout.checked, units.value) == ("艾达", None, True, "Feet")
    assert await page.raw.locator("#out").inner_text() == "red"
    await page.fill("Units", "m")
    red(checks.expected.control_is(await page.control("Units"), value="Feet"), "holds 'Metres', expected 'Feet'")
    red(checks.expected.control_is(name, checked=False), "cannot be checked")
    red(checks.expected.control_is(await page.control("Send"), enabled=True), "is disabled")


async def test_a_missing_control_shows_the_others_and_the_latest_error(page):
    await page.raw.evaluate("console.error('first'); console.error('the list did not load')")
    first, *lines = str(await failure(page.click("save", within=BRIEF))).splitlines()
    assert first == "the page has no control 'save'. Did you mean the button 'Save'?"
    assert lines[lines.index("Controls in the open dialog 'Notes: 设置':") + 1 :][:3] == [
        "  button: 'Save', 'Send' (disabled), 'Colour', 'Hidden'",
        """  link: 'Say "hi"'""",
        "  textbox: 'Name', 'Key', 'Id'",
    ]
    assert lines[-2] == "It shows an alert: The disk is full."
    assert lines[-1].endswith("the list did not load")
    assert "not for messages" not in "".join(lines)


async def test_a_control_that_cannot_be_used_says_why(page):
    assert "'Send' stays disabled" in str(await failure(page.click("Send", within=BRIEF)))
    assert "'Id' stays read-only" in str(await failure(page.fill("Id", "7", within=BRIEF)))
    assert "takes no text" in str(await failure(page.fill("Shout", "yes")))
    assert "Did you mean 'Feet'?\nIt has: 'Metres', 'Feet'" in str(
        await failure(page.select("Units", "Feat", within=BRIEF))
    )
    assert 'this lies over it: <div class="veil"' in str(await failure(page.click("Hidden")))


async def test_a_text_is_matched_whole_or_by_a_pattern(page):
    async def shows(selector="", **keys):
        return (await page.sighting(TextMatch(**keys), selector=selector, seconds=BRIEF)).visible

    assert [await shows(equals="12 notes"), await shows(equals="2 notes")] == [True, False]
    assert [await shows(regex=r"^\d+ notes$"), await shows("b", regex="notes")] == [True, False]
    assert (await page.absence(TextMatch(regex=r"disk is \w+"), seconds=BRIEF)).visible
    assert not (await page.absence(TextMatch(equals="disk"))).visible


async def test_a_picture_tells_of_a_missing_font(page):
    # Unicode has no such characters.
    assert await page.run("fonts.lookAlike", "\u0378", "\u0379")
    assert not await page.run("fonts.lookAlike", "a", "b")
    await page.raw.evaluate("out.value = '中文'")
    for _ in range(2):
        await page.keep_picture("../保存 后")
    kept = sorted(path.name for path in page.instance.store.folder.glob("picture-*"))
    assert kept == ["picture-保存-后-2.png", "picture-保存-后.png"]
    assert (NO_FONT in page.notes) == await page.run("fonts.lookAlike", "灯", "塔")
