"""Does the package hold what it needs, and does the host take its patch?"""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from harness.checks.result import Result, check, failed, passed
from harness.evidence.package import (
    HOST_SCOPE,
    RUNTIME_FIELDS,
    Exports,
    Import,
    Package,
    Reference,
    package_of,
    section,
)
from harness.evidence.plugin_host import ComposedRow, Composition

# Bundlers want these packages for the page. In the host, the same names mean Node's own modules.
NODE_NAMESAKES = ("assert", "buffer", "events", "path", "process", "punycode", "string_decoder", "url", "util")


@check("install.files")
def files_packed(package: Package, references: Sequence[Reference], imports: Sequence[Import] = ()) -> Result:
    """Only certain losses count. Text that merely looks like a path names a file that is nowhere."""
    lines = []
    for each in references:
        if not each.packed and each.in_folder:
            remedy = 'Add it to "files" in package.json, or take it out of .npmignore or .gitignore'
            lines.append(
                f"{each.file} is in the folder but not in the package, and {each.named_by} needs it. {remedy}."
            )
        elif not each.packed and each.promised:
            lines.append(f"{each.file} is not in the package, and {each.named_by} names it. Build it before packing.")
    lines += [
        f"{file} imports {name}, which is only a development dependency, so users do not get it."
        ' Move it to "dependencies", or bundle it.'
        for name, file in _only_for_development(package, imports).items()
    ]
    if lines:
        return failed("\n".join(lines), "plugin")
    return passed(
        f"{package.name}@{package.version} has {len(package.files)} files, and none that it names is left out"
    )


def _only_for_development(package: Package, imports: Sequence[Import]) -> dict[str, str]:
    """Each such package, with a file that imports it. The host supplies its own packages, however they are declared."""
    names = section(package.manifest, "devDependencies").keys() - section(package.manifest, *RUNTIME_FIELDS).keys()
    names -= {package.name, *NODE_NAMESAKES, *(name for name in names if name.startswith(HOST_SCOPE))}
    return {name: each.file for each in imports if not each.optional and (name := package_of(each.specifier)) in names}


@check("install.imports")
def imports_exist(version: str, *halves: tuple[str, Sequence[Import], Exports]) -> Result:
    """A half is the host or its page, with what the plugin imports there, and what is there to import."""
    lines = []
    for half, imports, exports in halves:
        gone: dict[str, dict[str, str]] = defaultdict(dict)
        for each in imports:
            if not each.optional and each.specifier in exports:
                offered = exports[each.specifier]
                lacking = [""] if offered is None else [name for name in each.names if name not in offered]
                gone[each.specifier] |= dict.fromkeys(lacking, each.file)
        for module, names in filter(itemgetter(1), gone.items()):
            what = f"there is no module {module}" if "" in names else f"{module} does not export {', '.join(names)}"
            lines.append(f"in {half}, {what} ({', '.join(dict.fromkeys(names.values()))})")
    if lines:
        return failed("\n".join([f"dsh {version} lacks what the plugin imports:", *lines]), "plugin")
    return passed(f"dsh {version} has all that the plugin imports from it")


@check("install.rows")
def rows_composed(name: str, composition: Composition, before: Composition) -> Result:
    """The host loads the plugin's patch, and no row of it takes another's id."""
    if skipped := [line for line in composition.warnings if "skipping profile bundle" in line and name in line]:
        return failed("\n".join(skipped), "plugin")
    known = _by_id(before)
    clashes = [
        f'duplicate row id "{id}": '
        + " and ".join(f"{row.owner} inserts {row.module}" for row in rows)
        + ". The host silently runs only the last."
        for id, rows in _by_id(composition).items()
        if len(rows) > max(1, len(known.get(id, ())))
    ]
    if clashes:
        remedy = "Give the row an id of its own. To change an existing row, patch it by id, outside `insert`."
        return failed("\n".join([*clashes, remedy]), "plugin")
    own = ", ".join(row.id or row.module for row in composition.rows if row.owner == name) or "none"
    changed = ", ".join(row for row, patcher in composition.patched if patcher == name)
    return passed(f"its rows in --dump-config: {own}" + (f"; it changes: {changed}" if changed else ""))


@check("install.patch")
def patch_applies(name: str, composition: Composition) -> Result:
    label = f"[{name}] "
    if skipped := [line.partition(label)[2] for line in composition.warnings if label in line]:
        return failed(
            "\n".join([*skipped, "The host skips these entries of the patch, and boots without them."]), "plugin"
        )
    return passed("the host applies every entry of its patch")


def _by_id(composition: Composition) -> dict[str, list[ComposedRow]]:
    rows = defaultdict(list)
    for row in composition.rows:
        if row.id:
            rows[row.id].append(row)
    return rows
