from harness.system.paths import PLUGINS


def test_a_sound_plugin_passes_with_each_of_its_screens_shown(run_cli):
    run = run_cli("check", PLUGINS / "screens", timeout=1800)

    assert run.code == 0, run.output
    slots = {each.name: each for each in run.report.contributions if each.kind == "slot"}
    assert len(slots) == 22
    assert {name: each.state for name, each in slots.items() if each.state != "ok"} == {
        "conversation.chat.turnTail/silent": "partly",
        "settings.section/form": "partly",
        "settings.plugin.item": "not exercised",
        "otherPlugin.panel": "not exercised",
    }
    assert "sync.example.invalid" in slots["settings.section/form"].reason
    assert slots["conversation.view/board"].reason == "shown in en and zh, light and dark"
    pictures = {path.name for path in run.folder.glob("*/screen-settings-form-*.jpg")}
    assert len(pictures) == 4
    (coverage,) = run.report.coverage
    assert [(each.file, each.line) for each in coverage.never_entered] == [("client.js", 42)], "only Restart is spared"
    assert "SF:index.js" in (run.folder / "coverage" / "lcov.info").read_text(encoding="utf-8")
