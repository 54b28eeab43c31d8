"""What `check --watch` and `run --watch` look at, and what they run."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.cli.watch.loop import watch
from harness.plans.config.settings import CONFIG_NAME, Settings
from harness.plans.scenario.loading import load
from harness.system.errors import UsageError


def main(given: Sequence[str], options: argparse.Namespace) -> int:
    """`given` is the whole command line. A mistake in a file is one more red round, so none is raised here."""
    if options.pause:
        raise UsageError("--watch and --pause do not go together. Run the failure's `again` command with --pause.")
    split = given.index("--") if "--" in given else len(given)
    arguments = [*(word for word in given[:split] if word != "--watch"), "--", *options.rest]
    return watch(arguments, list(places(options)), report_dir=options.report_dir, headed=options.headed)


def places(options: argparse.Namespace) -> Iterator[Path]:
    """The plugins, configs, scenarios and tests that the run reads."""
    words = [*vars(options).get("targets", ()), *vars(options).get("plugins", ())]
    named = [path for word in filter(None, words) if (path := Path(word.partition("::")[0])).exists()]
    # A test may import what lies beside it.
    yield from (path.parent if path.suffix == ".py" or path.name == "package.json" else path for path in named)
    configs = [Path(options.config)] if options.config else [Path(CONFIG_NAME), *(p / CONFIG_NAME for p in named)]
    yield from configs
    sources: list[str | Path | None] = []
    for path in filter(Path.is_file, configs):
        with contextlib.suppress(UsageError):
            sources += Settings(config_path=path).subject.plugins
    for path in (path for path in named if path.suffix.lower() in (".yaml", ".yml")):
        with contextlib.suppress(UsageError):
            file = load(path)
            sources += [file.plugin, *file.profile.plugins]
    folders = [path for source in filter(None, sources) if (path := Path(source)).exists()]
    folders = folders or ([] if named else [Path()])
    yield from folders
