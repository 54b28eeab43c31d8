import pytest

from harness import Profile
from harness.checks.host import behaves
from harness.drivers.host.probe import PROBED, experiment

# Stands for a release in which a second route replaces the first without a word.
LENIENT_ROUTES = """
export const inject = ['webServer']
export function apply(ctx) {
  const server = ctx.webServer[Symbol.for('cordis.original')]
  const { register } = server
  server.register = function (route) {
    server.exact.delete(route.path)
    return register.call(this, route)
  }
}
"""
DRIFTED = PROBED | Profile(
    files={"profiles/web/lenient.mjs": LENIENT_ROUTES},
    patch=[{"insert": [{"id": "lenient", "name": "${home}/profiles/web/lenient.mjs"}]}],
)


@pytest.mark.turns_red("host.behaviour")
async def test_a_host_that_has_drifted(dsh_start, red):
    refusal = await experiment(await dsh_start(DRIFTED), "registerTwice", kind="route")
    red(behaves("equal routes collide", "probe_name" in refusal["same"], True), "no longer true", blame="host")
