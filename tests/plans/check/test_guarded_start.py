"""`check` and scenarios use the guard from the start, with what the config says once."""

import json
import socket

import pytest

pytestmark = pytest.mark.thorough

NEEDS_SERVICE = """
export async function apply() {
  await fetch('http://127.0.0.1:%d/').catch(() => { throw new Error('the service is down') })
}
"""


def test_a_plugin_that_needs_a_service_is_inconclusive_until_it_is_answered(write_plugin, run_cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as service:
        port = service.getsockname()[1]
        plugin = write_plugin({"index.js": NEEDS_SERVICE % port})
        run = run_cli("check", plugin, "--quick")
        [problem] = run.problems
        assert (run.code, problem.id) == (3, "boot.rows")
        assert problem.message.endswith(f'exercise:\n  allow:\n    hosts: ["localhost:{port}"]')

        config = {"plugin": str(plugin), "exercise": {"http": [{"url": f"http://127.0.0.1:{port}/"}]}}
        (tmp_path / "dsh-e2e.yaml").write_text(json.dumps(config), encoding="utf-8")
        (tmp_path / "starts.yaml").write_text("dsh-scenario: 1\nsteps: [new]\n", encoding="utf-8")
        assert run_cli("run", "starts.yaml").code == 0
        service.setblocking(False)
        with pytest.raises(BlockingIOError):
            service.accept()
