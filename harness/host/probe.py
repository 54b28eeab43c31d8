"""Ask the plugin `host-probe` to try something out inside the host."""

from typing import TYPE_CHECKING, Any

from harness.errors import Halt
from harness.host.profile import Profile
from harness.paths import PLUGINS

if TYPE_CHECKING:
    from harness.rig import Rig

PROBED = Profile(plugins=[PLUGINS / "host-probe"])


async def experiment(rig: "Rig", name: str, **arguments: Any) -> Any:
    """Run the function of this name in the plugin's experiments.js."""
    response = await rig.request("POST", "/host-probe", json={"name": name, **arguments})
    if response.status_code != 200:
        cause = response.text[:1000] or rig.host.log_end()
        raise Halt("host.behaviour", f"the experiment {name} gave {response.status_code}: {cause}", blame="host")
    return response.json()
