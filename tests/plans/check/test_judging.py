"""The journey's pure checks, on the borders between a fault and a sound habit."""

from pathlib import Path

import pytest

from harness.checks import isolation
from harness.checks.plugin import page as plugin_page
from harness.checks.plugin import tools as plugin_tools
from harness.evidence.package import Package
from harness.evidence.plugin_host import ClientBundle, PresetRun, Registry

PAGE = ClientBundle(["a"], {"--dsw-alias-bg", "--dsh-width", "--own"})


@pytest.mark.parametrize(
    ("style", "undefined"),
    [
        ("var(--dsw-alias-bg)", None),
        ("var( --dsw-nope )", "--dsw-nope"),
        ("var(--dsw-nope, #fff)", "--dsw-nope"),
        ("var(--ds-color-text, var(--dsw-nope, #fff))", "--ds-color-text"),
        ("var(--dsw-newer, var(--dsw-new, var(--dsw-alias-bg)))", None),
        ("var(--dsw-alias-bg, var(--dsw-older))", None),
        ("var(--dsw-alias-bg, red) var(--dsw-nope)", "--dsw-nope"),
        ("var(--dsh-alias-bg, #fff)", "--dsh-alias-bg"),
        ("var(--dsh-my-option, 4px)", None),
        ("var(--dsh-my-option)", "--dsh-my-option"),
        ("`var(--dsw-alias-${name})`", None),
        ("var(--radix-height)", None),
    ],
)
def test_tokens(style, undefined):
    result = plugin_page.tokens_defined({"client.js": style}, PAGE)
    notes = plugin_page.token_notes({"client.js": style}, PAGE)
    if "#fff" in style:
        assert result.ok
        assert f"uses {undefined}," in notes[0]
    else:
        assert not notes
        assert result.ok if undefined is None else f"uses {undefined}," in result.message


def test_a_page_without_tokens_proves_nothing():
    assert plugin_page.tokens_defined({"c.js": "var(--dsw-a)"}, ClientBundle([], set())).verdict == "inconclusive"


def test_an_undeclared_bundle_is_told_from_an_api_client():
    package = Package(Path(), {"name": "a", "dsh": {}, "exports": {"./client": {"default": "./c.js"}}}, frozenset())
    assert "not declared" in plugin_page.bundle_listed(package, {"c.js": "__ModuleLoader__.load()"}, PAGE).message
    assert plugin_page.bundle_listed(package, {"c.js": "export class Client {}"}, PAGE)


def test_tools_are_unknown_and_not_removed_where_no_model_was_asked():
    before = {"standard": PresetRun("standard", offered={"read": ""})}
    result = plugin_tools.report_changes([PresetRun("standard")], before)
    assert (result.ok, result.missing) == (True, ())
    assert "removed unknown" in result.message


def test_a_new_preset_that_something_else_answers_is_not_condemned():
    assert plugin_tools.presets_answer([PresetRun("bridge", turn_error="no engine")], {}).verdict == "inconclusive"
    assert plugin_tools.presets_answer([PresetRun("own", turn_error="oops", offered={})], {}).blame == "plugin"


def test_a_preset_that_is_broken_anyway_is_not_the_plugins():
    broken = PresetRun("cordis", refusal="no module")
    assert plugin_tools.presets_start([broken, PresetRun("standard")], {"cordis": broken})


def test_its_own_preset_may_vary_its_tool():
    assert plugin_tools.none_hidden([PresetRun("own", registry=Registry(["mine"], ["mine"]))], {})


def test_caches_and_the_hosts_own_files_are_not_the_plugins():
    assert isolation.may_be_meant([".dsh/notes.json", ".cache/x", ".tool/config.json"]) == [".tool/config.json"]
    assert isolation.kept_to_dsh_home([".cache/x/y", ".local", ".hosts-own"], [".hosts-own"])
    for name in (".dsh", ".config/mine/settings.json", ".cache-of-mine"):
        assert f"~/{name}" in isolation.kept_to_dsh_home([name], []).message
