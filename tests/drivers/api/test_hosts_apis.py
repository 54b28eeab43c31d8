"""What is on record about hosts is what the real ones show. The older wheels come from pip's index the first time."""

import asyncio
import json
import os

import pytest

from harness import Profile
from harness.checks.api.records import former_names, replacements
from harness.drivers.api.reading import api_of, declared_api, names_on
from harness.drivers.host.builds import Build, find_build
from harness.evidence.api import Name, gone
from harness.system.paths import PLUGINS

PRIMITIVES = "@deepseek-ai/dsh-client-ui-primitives"


async def test_what_is_gone_between_two_wheels_is_read_with_no_host(dsh_build):
    old, new = await declared_api(await find_build("0.1.5rc1")), await declared_api(dsh_build)
    assert set(gone(old, new)) >= {
        Name("host", "module", "@deepseek-ai/dsh-code-runtime"),
        Name("host", "export", "SettingsProvider", "@deepseek-ai/dsh-settings"),
        Name("host", "service", "codeRuntime"),
        Name("host", "member", "run", "shell"),
        Name("host", "event", "agent/session-start"),
        Name("host", "source kind", "plugin"),
        Name("page", "member", "open", "sessions"),
        Name("page", "slot", "settings.plugin.item"),
    }
    assert [name for name in gone(old, new) if name.owner == "codeRuntime"] == []
    assert Name("host", "member", "execute", "shell") in gone(new, old)
    assert gone(new, new) == []


async def test_the_names_of_each_host_of_a_run_are_known():
    old, new = Name("host", "member", "run", "shell"), Name("host", "member", "execute", "shell")
    assert await names_on([]) & {old, new} == {new}
    assert await names_on(["0.1.5rc1"]) >= {old, new}


async def test_a_program_without_a_catalogue_lacks_nothing(tmp_path, dsh_build):
    (launcher := tmp_path / "dsh").write_text("#!/bin/sh\n", encoding="utf-8")
    assert gone(await declared_api(dsh_build), await declared_api(Build("9", (str(launcher),)))) == []


@pytest.mark.nightly
async def test_the_former_names_are_those_that_the_pinned_host_lacks(dsh_start):
    new = await api_of(await dsh_start(boot=False))
    old = await api_of(await dsh_start(build=await find_build("0.1.5rc1"), boot=False))
    lost = set(gone(old, new))
    assert {Name("page", "service", "settingsScope"), Name("page", "export", "IconTrashOutline16", PRIMITIVES)} <= lost
    assert {name for name in lost if name.kind != "export"} <= former_names()
    assert former_names() & new.names == set()


@pytest.mark.thorough
async def test_each_replacement_works_on_the_real_host(dsh_start):
    dsh, word = await dsh_start(Profile(plugins=[PLUGINS / "ways-out"])), f"word{os.urandom(4).hex()}"
    dsh.model.lenient = True
    await dsh.change_settings("ways-out", {"word": word})
    session, page = await dsh.session(), await dsh.page()
    await session.turn(f"Remember {word}", "Done.")
    answers = {}
    for name, replacement in replacements().items():
        given = {"name": name, "session": session.id, "word": word}
        if replacement.half == "host":
            answers[name] = (await dsh.request("POST", "/ways-out", json=given)).text
        else:
            following = page.raw.evaluate("given => waysOut[given.name](given)", given)
            answers[name] = json.dumps(await asyncio.wait_for(following, dsh.timeouts.page))
    assert {name: answer for name, answer in answers.items() if word not in answer} == {}
    assert (await session.export()).status == 200
