"""Ask the plugin `host-probe` to try something out inside the host."""

from typing import Any

from harness.drivers.host.instance import Instance
from harness.drivers.host.profile import Profile
from harness.system.errors import Halt
from harness.system.paths import PLUGINS

PROBED = Profile(plugins=[PLUGINS / "host-probe"])


async def experiment(instance: Instance, name: str, **arguments: Any) -> Any:
    """Run the function of this name in the plugin's experiments.js."""
    response = await instance.request("POST", "/host-probe", json={"name": name, **arguments})
    if response.status_code != 200:
        cause = response.text[:1000] or instance.host.log_end()
        raise Halt("host.behaviour", f"the experiment {name} gave {response.status_code}: {cause}", blame="host")
    return response.json()
