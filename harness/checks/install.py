"""Does the package hold what it needs, and does the host take its patch?"""

from collections import defaultdict
from collections.abc import Sequence

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.package import (
    HOST_SCOPE,
    RUNTIME_FIELDS,
    Exports,
    Import,
    Package,
    Reference,
    inside,
    package_of,
    section,
)
from harness.evidence.plugin_host import ComposedRow, Composition

# Bundlers want these packages for the page. In the host, the same names mean Node's own modules.
NODE_NAMESAKES = ("assert", "buffer", "events", "path", "process", "punycode", "string_decoder", "url", "util")
WHOLE_MODULE = "*"

Wanted = tuple[Sequence[Import], Exports]
"""What the plugin imports in the host or in the page, and what is there to import."""


@check("install.files")
def files_packed(package: Package, references: Sequence[Reference], imports: Sequence[Import] = ()) -> Result:
    """Only certain losses count. Text that merely looks like a path names a file that is nowhere."""
    lines, lost = [], [each for each in references if not each.packed and (each.in_folder or each.promised)]
    if package.obstacle:
        cause, _, remedy = package.obstacle.rpartition("\nRemedy: ")
        rest = "" if lost else " The other checks ran on the files that git holds, which may be older than the sources."
        result = inconclusive(f"it could not be built here.{rest}\n{cause}", remedy, "environment")
        return result.showing("" if lost else "contained")
    if _awaits_compiler(package):
        cause = f"{package.main_file} has not been built from the TypeScript, and no script in package.json builds it"
        return inconclusive(cause, "add a `build` script, build it first, or check its tarball")
    lines += [
        f"`dsh plugin add` with this git URL installs it without {file}, because pnpm does not run `build`."
        " Commit the build's output, or tell your users to install it from npm. The other checks ran on a build."
        for file in package.not_in_git[:1]
    ]
    for each in lost:
        if each.in_folder:
            remedy = 'Add it to "files" in package.json, or take it out of .npmignore or .gitignore'
            lines.append(
                f"{each.file} is in the folder but not in the package, and {each.named_by} needs it. {remedy}."
            )
        else:
            lines.append(f"{each.file} is not in the package, and {each.named_by} names it. Build it before packing.")
    lines += [
        f"{file} imports {name}, which is only a development dependency, so users do not get it."
        ' Move it to "dependencies", or bundle it.'
        for name, file in _only_for_development(package, imports).items()
    ]
    if lines:
        # Without these there is no plugin to check.
        vital = {*map(inside, package.patches), package.main_file, package.client and package.client_file}
        stops = any(each.file in vital or not each.promised for each in lost)
        return failed("\n".join(lines), "plugin").showing("" if stops else "contained")
    return passed(
        f"{package.name}@{package.version} has {len(package.files)} files, and none that it names is left out"
    )


def _awaits_compiler(package: Package) -> bool:
    """Whether it is a TypeScript project whose whole output folder is absent, and no script was there to make it."""
    output, is_in_a_folder, _ = (package.main_file or "").partition("/")
    files = package.files | package.left_out
    is_unbuilt = is_in_a_folder and not any(file.startswith(f"{output}/") for file in files)
    return bool(package.folder and is_unbuilt and "tsconfig.json" in files and not package.scripts_ran)


def _only_for_development(package: Package, imports: Sequence[Import]) -> dict[str, str]:
    """Each such package, with a file that imports it. The host supplies its own packages, however they are declared."""
    names = section(package.manifest, "devDependencies").keys() - section(package.manifest, *RUNTIME_FIELDS).keys()
    names -= {package.name, *NODE_NAMESAKES, *(name for name in names if name.startswith(HOST_SCOPE))}
    return {name: each.file for each in imports if not each.optional and (name := package_of(each.specifier)) in names}


@check("install.imports")
def imports_exist(package: Package, version: str, host: Wanted, page: Wanted) -> Result:
    gone = {"the host": _gone(*host), "the page": _gone(*page)}
    lines = [_account(half, module, names) for half in gone for module, names in gone[half].items()]
    if not lines:
        return passed(f"dsh {version} has each of the {len({*host[1], *page[1]})} modules that it was asked for")
    message = "\n".join([f"dsh {version} lacks what the plugin imports:", *lines])
    peers = section(package.manifest, "peerDependencies")
    modules = [package_of(module) for half in gone.values() for module in half]
    if all(name in peers and "dsh" in name and not name.startswith(HOST_SCOPE) for name in modules):
        return inconclusive(message, "name the plugins that it builds on under `companions`", "environment")
    # A name that the page lacks is undefined, which does no harm until it is used.
    loads = not gone["the host"] and not any(WHOLE_MODULE in names for names in gone["the page"].values())
    return failed(message, "plugin").showing("contained" if loads else "")


def _gone(imports: Sequence[Import], exports: Exports) -> dict[str, dict[str, str]]:
    """For each module, the names that it lacks, each with a file that imports it."""
    gone: dict[str, dict[str, str]] = defaultdict(dict)
    for each in (each for each in imports if each.specifier in exports):
        offered = exports[each.specifier]
        for name in [WHOLE_MODULE] if offered is None else [name for name in each.names if name not in offered]:
            gone[each.specifier].setdefault(name, each.file)
    return gone


def _account(half: str, module: str, names: dict[str, str]) -> str:
    what = f"there is no module {module}" if WHOLE_MODULE in names else f"{module} does not export {', '.join(names)}"
    return f"in {half}, {what} ({', '.join(dict.fromkeys(names.values()))})"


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
