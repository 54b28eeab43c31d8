"""List where a plugin's code names what a host lacks, also on paths that no run takes."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from harness.drivers.api import guards
from harness.drivers.api.flow import Flow, Read
from harness.drivers.packages.syntax import Script, field, literal, operands, parent, text
from harness.evidence.api import Api, Name, Use
from harness.evidence.instruments import Half

LINE_END = re.compile("\r\n|[\n\r\u2028\u2029]")
WORD_IN_QUOTES = re.compile(r"""["'`]([A-Za-z]\w*)["'`]|(\w+): *(?:true|\{)""")


@dataclass(frozen=True)
class Reading:
    """`lacking` are the uses of what the host lacks. `used` is all of the host's that the code uses.

    `probed` are the services and modules of which it tests some member for its existence.
    """

    lacking: list[Use]
    used: set[Name]
    probed: set[Name]


def read_uses(
    half: Half, sources: Mapping[str, str], api: Api, known: Collection[Name], modules: Collection[str]
) -> Reading:
    """`known` are names that other hosts have, and `modules` those of the host that the code may import."""
    scripts = [Script(file, source) for file, source in sources.items()]
    names = {each for each in (*api.names, *known) if each.half == half and not each.owner}
    # A plugin can read a service from its context only if it has named that somewhere.
    quoted = {quoted or key for source in sources.values() for quoted, key in WORD_IN_QUOTES.findall(source)}
    services = quoted & {each.name for each in names if each.kind == "service"}
    reads = Flow(scripts, services, api.gives if half == "host" else {}).reads(modules)
    reads += [read for script in scripts for read in _written_out(script, names, sources[script.file])]
    named = [
        (Name(half, read.kind, read.name, read.owner * (read.kind in ("member", "export"))), read) for read in reads
    ]
    own = {name for name, read in named if guards.is_assigned(read.node)}
    tested = {name for name, read in named if name.owner and guards.is_tested(read.node)}
    tested |= _asked_with_in(named, scripts) & {*api.names, *known, *(name for name, _ in named)}
    lacking = [(name, read) for name, read in named if api.lacks(name) and name not in own]

    def happens(word: str) -> bool:
        return any(Name(half, kind, word) in api.names for kind in ("service", "event"))

    ways = guards.Ways(scripts, happens) if lacking else None
    return Reading(
        [_use(name, read, ways, is_tested=name in tested) for name, read in lacking if ways],
        {name for name, _ in named if name in api.names},
        {name.parent for name in tested if name.parent},
    )


def _use(name: Name, read: Read, ways: guards.Ways, *, is_tested: bool) -> Use:
    node = read.node
    # A source map has an entry for each name, and a chain of calls may take several lines.
    start = (node.child_by_field_name("property") or node).start_byte
    lines = LINE_END.split(read.script.source[:start].decode())
    column = len(lines[-1].encode("utf-16-le")) // 2 + 1
    is_needed = guards.is_needed(node)
    is_plain = is_needed and ways.is_plain(read.script, node)
    return Use(name, read.script.file, len(lines), column, "", read.is_traced, is_needed, is_tested, is_plain)


def _asked_with_in(named: Sequence[tuple[Name, Read]], scripts: Sequence[Script]) -> set[Name]:
    asked = {word.decode() for each in scripts for word in re.findall(rb"""["'`](\w+)["'`] ?in\b""", each.source)}
    owners = {name._replace(name="") for name, _ in named if name.owner}
    return {owner._replace(name=word) for owner in owners for word in asked}


def _written_out(script: Script, names: Collection[Name], source: str) -> Iterator[Read]:
    """Events, slots, injected services and kinds of source stand in the code as texts."""
    for name in (each for each in names if each.kind != "module" and each.name in source):
        strings = (each for each in script.find(rf"""["'`]{re.escape(name.name)}["'`]""") if literal(each) == name.name)
        for string in strings:
            is_meant = {"service": _is_injected, "source kind": _is_source_kind}.get(name.kind, _is_distinct)
            if is_meant(string):
                yield Read(script, string, name.kind, name.name, "", is_traced=True)


def _is_distinct(string: Node) -> bool:
    """A slot such as `main` is a common word too."""
    return any(sign in literal(string) for sign in "./")


def _is_injected(string: Node) -> bool:
    holder = parent(parent(string))
    target = operands(parent(holder) if holder.type == "arguments" else holder)[0]
    return parent(string).type == "array" and text(target).endswith("inject")


def _is_source_kind(string: Node) -> bool:
    """As in { content, source: { kind: 'plugin', plugin: name } }."""
    pair, source = parent(string), parent(parent(string))
    if pair.type != "pair" or text(field(pair, "key")).strip("'\"") != "kind":
        return False
    is_of_a_message = text(field(parent(source), "key")) == "source" and "content" in _keys(parent(parent(source)))
    return is_of_a_message or literal(string) in _keys(source)


def _keys(object: Node) -> list[str]:
    return [text(field(each, "key")).strip("'\"") for each in operands(object)]
