"""Which events a package's own code can send, from its syntax tree."""

from collections.abc import Mapping
from dataclasses import dataclass

from tree_sitter import Parser, Query, QueryCursor

from harness.drivers.packages.syntax import LANGUAGE

SENDS = Query(
    LANGUAGE,
    """(call_expression
        function: (member_expression property: (property_identifier) @method) arguments: (arguments) @arguments
        (#any-of? @method "emit" "parallel" "serial" "bail" "waterfall"))""",
)


@dataclass(frozen=True)
class Sendable:
    """`names` are written out where they are sent. The code `has_others` if it also works a name out."""

    names: frozenset[str] = frozenset()
    has_others: bool = False


def sendable_events(sources: Mapping[str, str]) -> Sendable:
    names, has_others = set[str](), False
    for text in (text for file, text in sources.items() if file.endswith((".js", ".mjs", ".cjs"))):
        root = Parser(LANGUAGE).parse(text.encode(errors="replace")).root_node
        for arguments in QueryCursor(SENDS).captures(root).get("arguments", []):
            # The name comes second if the event is sent to a scope.
            written = [each.text or b"" for each in arguments.named_children[:2] if each.type == "string"]
            names.update(each[1:-1].decode() for each in written[:1])
            has_others |= not written
    return Sendable(frozenset(names), has_others)
