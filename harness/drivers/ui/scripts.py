"""The JavaScript in js/page/, as one script that runs first in each document, and calls of its functions."""

import functools
import json

from harness.system.paths import JS

LIBRARY = "globalThis[Symbol.for('dsh-e2e')]"
# The files are CommonJS modules, so that they can be linted and type-checked with no build step.
LOADER = """void (%s ??= ((files, loaded) => function require(path) {
  if (!loaded[path]) files[path](loaded[path] = { exports: {} }, loaded[path].exports, require)
  return loaded[path].exports
})({%s}, {}));"""


@functools.cache
def library() -> str:
    files = (
        f"{json.dumps(f'./{path.name}')}(module, exports, require) {{\n{path.read_text(encoding='utf-8')}}}"
        for path in sorted((JS / "page").glob("*.cjs"))
    )
    return LOADER % (LIBRARY, ",\n".join(files))


def init_script() -> str:
    return f"{library()}{statement('start.start')}"


def statement(name: str, *arguments: object) -> str:
    """A call with these arguments, as code."""
    return f"{function(name)}(...{json.dumps(arguments)})"


def function(name: str) -> str:
    """The expression for a function such as `screen.read`, which screen.cjs exports."""
    file, exported = name.split(".")
    return f"{LIBRARY}('./{file}.cjs').{exported}"


def call(name: str) -> str:
    """For Playwright's `evaluate`, with the list of arguments."""
    return f"values => {function(name)}(...values)"


def method(name: str) -> str:
    """For a locator's `evaluate`, which gives the element first."""
    return f"(element, value) => {function(name)}(element, value)"
