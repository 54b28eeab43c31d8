"""A control reaches no real model or service, whatever the config gives the subject."""

import json
import socket

import pytest

from harness.drivers.host.guard_keys import Allowed, GuardKeys
from harness.drivers.host.profile import Profile
from harness.evidence.guard import MARK
from tests.drivers.guard.lifting import lifted


def test_the_guard_is_part_of_a_profile_and_leaves_it_bare():
    guarded = Profile(guard=GuardKeys())
    assert guarded.key() != Profile().key()
    assert guarded.bare
    assert all(
        each.guard for each in (guarded | Profile(), Profile() | guarded, guarded.without("x").replacing("x", "y"))
    )


def test_a_control_has_the_world_of_its_subject_and_none_of_its_accounts():
    model = {"baseURL": "https://model.test"}
    subject = Profile(
        env={"DEEPSEEK_API_KEY": "sk-real", "LANG": "C"},
        rows={"llm-deepseek": model | {"thinking": "off"}, "mine": {}},
        patch=[{"id": "agent-default-model", "config": {"provider": "model.test"}}],
        files={".credentials.yaml": "sk-real", "settings.yaml": json.dumps({"llm-pi-ai": model, "mine": 1})},
        workspace={".env": "A=1\nexport DEEPSEEK_API_KEY=sk-real\n"},
        engine="opencode:own",
    )
    control = subject.as_control()
    assert not any(word in control.key() for word in ("sk-real", "model.test", ":own"))
    assert (control.env, control.files) == ({"LANG": "C"}, {"settings.yaml": {"mine": 1}})
    assert control.rows == {"llm-deepseek": {"thinking": "off"}, "mine": {}}
    assert (subject.names_real_model, control.names_real_model) == (True, False)
    assert (control.guard is not None, control.has_history, control.has_own_start_folder) == (True, False, False)
    assert subject.guarded().as_control().has_history


@pytest.mark.thorough
async def test_a_control_talks_to_the_scripted_model_and_no_step_opens_it(reckless_host):
    with socket.create_server(("127.0.0.1", 0)) as real:
        port = real.getsockname()[1]
        allow, url = Allowed(hosts=["localhost"]), f"http://127.0.0.1:{port}"
        control = Profile(
            env={"DEEPSEEK_BASE_URL": url}, rows={"llm-deepseek": {"baseURL": url}}, allow=allow
        ).as_control()
        async with reckless_host(**{name: value for name, value in vars(control).items() if name != "plugins"}) as rig:
            assert (await rig.sessions[0].turn("Hello", "Scripted.")).text == "Scripted."
            await rig.guard.switch_on(GuardKeys(allow=allow))
            async with lifted(rig.guard):
                assert MARK in (await rig.request("GET", "/reckless", params={"way": "socket", "port": port})).text
        real.setblocking(False)
        with pytest.raises(BlockingIOError):
            real.accept()
