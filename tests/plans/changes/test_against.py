"""`check --against`, on the real host."""

import pytest

pytestmark = [pytest.mark.thorough, pytest.mark.nightly]

CODE = """
export const inject = ['commands']
export function apply(ctx) {
  const command = (name, answer) => ctx.commands.register({
    name, description: name, handler: (call) => ({ kind: 'success', text: answer(call) }),
  })
  command('where', ({ agent }) => `${crypto.randomUUID()} ${new Date().toISOString()} ${agent.session.header.cwd}`)
  command('always', () => globalThis.nothing.length)
  %s
}
"""
OLD = "command('list', () => 'first\\nsecond'); command('gone', () => 'here'); command('newly', () => 'fine')"
NEW = "command('list', () => 'second\\nfirst')\n  command('newly', () => globalThis.nobody.name)"


def test_changes_are_listed_without_noise_and_the_old_record_is_used_again(run_cli, write_plugin, tmp_path):
    # No earlier run has the record of this very package.
    old = write_plugin({"index.js": CODE % OLD}, folder="old", description=str(tmp_path))
    new = write_plugin({"index.js": CODE % NEW}, version="0.2.0")
    first, second = (run_cli("check", new, "--against", old, "--only", "calls", "--verbose") for _ in range(2))
    for run in (first, second):
        found = {(each.name, each.what) for each in run.report.differences}
        assert found == {("/gone", "removed"), ("/list", "order of the answer"), ("/newly", "answer")}
        said = {entry.message.split()[1]: entry.message.splitlines()[-1] for entry in run.problems}
        assert [text.split()[1] for _, text in sorted(said.items())] == ["old", "is"], said
    assert ["install and explore" in run.output for run in (first, second)] == [True, False]


def test_an_old_version_that_does_not_start_is_said_and_strict_fails_on_that_change(run_cli, write_plugin):
    old = write_plugin({"index.js": "throw new Error('broken')"}, folder="old")
    run = run_cli("check", write_plugin(), "--against", old, "--only", "expect", "--strict")
    assert (run.code, [entry.id for entry in run.problems]) == (1, ["changes.none"])
    assert "old could not be run" in run.output


def test_the_nightly_job_says_what_the_plugin_lost_on_the_newer_host(run_cli, write_plugin, tmp_path):
    # Only the older host has `settings.get`.
    lost = "ctx.inject(['settings'], ({ settings }) => { if (settings.get) command('legacy', () => 'here') })"
    (tmp_path / "dsh-e2e.yaml").write_text(f"plugin: {write_plugin({'index.js': CODE % lost}).name}", encoding="utf-8")
    hosts = ["--dsh", "0.1.5rc1", "--dsh", "0.2.1rc2"]
    run = run_cli("nightly", "plugin/test_journey.py", *hosts, "--", "--dsh-only=calls", timeout=1200)
    assert [(each.name, each.what, each.host) for each in run.report.differences] == [
        ("/legacy", "removed", "0.2.1rc2")
    ]
    assert "Fails on both:\n  exercise.throws: command /always" in run.output
    assert ("Fails only" in run.output, bool(run.report.comparisons[0].of_bare_hosts)) == (False, True)
