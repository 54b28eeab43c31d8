"""Does the package hold what it needs, and does the host take its patch?"""

from collections import defaultdict
from collections.abc import Sequence

from harness.checks.result import Result, check, failed, passed
from harness.evidence.package import Package, Reference
from harness.evidence.plugin_host import ComposedRow, Composition


@check("install.files")
def files_packed(package: Package, references: Sequence[Reference]) -> Result:
    """Only certain losses count. Text that merely looks like a path names a file that is nowhere."""
    lines = []
    for each in references:
        if not each.packed and each.in_folder:
            remedy = 'Add it to "files" in package.json, or take it out of .npmignore or .gitignore'
            lines.append(
                f"{each.file} is in the folder but not in the package, and {each.named_by} needs it. {remedy}."
            )
        elif not each.packed and each.essential:
            lines.append(f"{each.file} is not in the package, and {each.named_by} names it. Build it before packing.")
    if lines:
        return failed("\n".join(lines), "plugin")
    return passed(
        f"{package.name}@{package.version} has {len(package.files)} files, and none that it names is left out"
    )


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
