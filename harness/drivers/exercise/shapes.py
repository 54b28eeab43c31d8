"""What a plugin's code takes a field for, by what it does with it: `x.rows.map(...)` shows that `rows` is a list."""

from collections.abc import Callable, Iterator
from typing import Literal

from tree_sitter import Node, Query, QueryCursor

from harness.drivers.packages.syntax import LANGUAGE

Shape = Literal["text", "time", "number", "boolean", "list", "object"]

_FIELD = "(member_expression property: (property_identifier) @name)"
USES = Query(
    LANGUAGE,
    f"""(member_expression object: {_FIELD} property: (_) @member)
    (call_expression function: (member_expression) @taker arguments: (arguments . {_FIELD}))
    (new_expression constructor: (identifier) @taker arguments: (arguments . {_FIELD}))
    (binary_expression left: (unary_expression operator: "typeof" argument: {_FIELD}) right: (string) @type)
    (binary_expression left: {_FIELD} operator: ["??" "||" "===" "!=="] right: (_) @beside)
    (binary_expression left: {_FIELD} operator: ["-" "*" "/" "<" ">" "<=" ">="] @beside)
    (for_in_statement operator: "of" @beside right: {_FIELD})""",
)
LOOPS = Query(
    LANGUAGE,
    """(for_in_statement left: (identifier) @item operator: "of" body: (_) @body)
    (call_expression function: (member_expression property: (_) @member) arguments: (arguments . (arrow_function
      [parameter: (identifier) @item parameters: (formal_parameters . (identifier) @item)] body: (_) @body)))""",
)
READS = Query(LANGUAGE, "(member_expression object: (identifier) @object property: (property_identifier) @name)")
_SIGNS: dict[Shape, str] = {
    "list": "map filter forEach find findIndex some every reduce flatMap sort toSorted join Array.isArray array of",
    "text": "trim toLowerCase toUpperCase split replace replaceAll startsWith endsWith localeCompare match string",
    "number": "toFixed Number.isFinite Number.isInteger Math.round Math.floor number - * / < > <= >=",
    "boolean": "boolean true false",
    "object": "Object.keys Object.values Object.entries object",
    "time": "Date Date.parse",
}
SHAPE_BY_SIGN = {sign: shape for shape, signs in _SIGNS.items() for sign in signs.split()}
LONGEST_LOOP = 20_000


def shapes_in(root: Node, text: Callable[[Node], str]) -> Iterator[tuple[str, Shape]]:
    """One for each use of a field that tells something."""
    for _, match in QueryCursor(USES).matches(root):
        ((role, (node, *_)),) = (each for each in match.items() if each[0] != "name")
        sign = node.type if role == "beside" else text(node).strip("'\"")
        is_field = role == "member" and sign != "length" and not _is_called(node)
        if shape := "object" if is_field else SHAPE_BY_SIGN.get(sign):
            yield text(match["name"][0]), shape


def fields_of_items(root: Node, text: Callable[[Node], str]) -> Iterator[str]:
    """Those that the code reads from the items of any list as it goes through it."""
    for _, match in QueryCursor(LOOPS).matches(root):
        item, body = text(match["item"][0]), match["body"][0]
        is_list = "member" not in match or SHAPE_BY_SIGN.get(text(match["member"][0])) == "list"
        for _, read in (
            QueryCursor(READS).matches(body) if is_list and len(range(*body.byte_range)) < LONGEST_LOOP else ()
        ):
            if text(read["object"][0]) == item and not _is_called(read["name"][0]):
                yield text(read["name"][0])


def _is_called(member: Node) -> bool:
    around = member.parent and member.parent.parent
    return bool(around and around.type == "call_expression")
