import json

import pytest

from harness import Profile
from harness.drivers.host import observer
from harness.drivers.packages.profile import copy_in
from harness.run.plan import Stage
from harness.steps.session import New, Prompt

LISTENERS = """\
import { join } from 'node:path'
import { count } from './built.js'

export function apply(ctx) {
  const atTurnEnd = (listener) => ctx.on('session/event', (_session, { type }) => type === 'turn/end' && listener())
  atTurnEnd(() => {
    ctx.logger.info('counting the steps')
    count({})
  })
  atTurnEnd(async () => join(undefined))
  atTurnEnd(() => {
    try {
      missingName()
    } catch (error) {
      console.error('could not save', error)
    }
  })
  atTurnEnd(() => {
    throw new TypeError('the key must be set')
  })
  atTurnEnd(() => {
    try {
      ctx.optionalService.use()
    } catch {}
  })
}
"""
# Line 1 of the build is line 3 of the source.
SOURCE_MAP = {
    "version": 3,
    "sources": ["src/count.ts"],
    "sourcesContent": ["\n\nexport const count = (session: Session) => session.steps.length\n"],
    "mappings": "AAEA",
}


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.throws")
async def test_mistakes_that_the_host_swallows_are_found_once_and_refusals_are_not(
    dsh_start, write_plugin, play_on, red
):
    built = "export const count = (s) => s.steps.length\n//# sourceMappingURL=built.js.map\n"
    folder = write_plugin({"index.js": LISTENERS, "built.js": built, "built.js.map": json.dumps(SOURCE_MAP)})
    dsh = await dsh_start(Profile(), shared=False, boot=False)
    await dsh.command("web", "--dump-config")
    dsh.installed[str(folder)], dsh.observed = copy_in(dsh.home, folder), True

    results = await play_on(dsh, [Stage("talk", [New(), Prompt(prompt="one"), Prompt(prompt="two")])], plugin=folder)

    mapped, logged, of_node = (result for result in results if not result.ok)
    red(mapped, "the hook session/event threw TypeError: Cannot read properties of undefined", blame="plugin")
    red(mapped, "\nsrc/count.ts:3  export const count = (session: Session)")
    red(mapped, "logged: info: counting the steps")
    by_line = {"index.js:13": "ReferenceError: missingName is not defined", "index.js:10": "must be of type string"}
    for line, words in by_line.items():
        red(next(result for result in (logged, of_node) if line in result.message), words, blame="plugin")
    assert sum(result.id == "turn.ending" and result.ok for result in results) == 2
    assert [(each.kind, each.name) for each in await observer.inventory(dsh) if each.plugin] == [
        ("hook", "session/event")
    ]
