from dataclasses import replace

from harness.checks import reload
from harness.checks.result import cause_of
from harness.evidence.holdings import Handle, Holdings, Reload


def leaking(file):
    interval = Handle(id=1, kind="interval", package="p", file=file, line=3, code="setInterval(poll)")
    held = Holdings(is_running=False, listed=[], lasting=[], handles=[interval])
    return Reload(held, held, held)


def test_a_leak_in_the_host_is_the_same_finding_with_and_without_a_page():
    alone = leaking("index.js")
    with_page = replace(alone, in_page=leaking("client.js"))

    assert cause_of(reload.lets_go(with_page)) == cause_of(reload.lets_go(alone)) != ""
    (in_page,) = reload.also_left_in_page(with_page)
    assert ("client.js:3" in in_page.message, "index.js" in in_page.message) == (True, False)
