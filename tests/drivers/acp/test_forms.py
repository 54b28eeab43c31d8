import jsonschema
import pytest

from harness.drivers.acp.forms import approving_value

TITLED = [{"const": "yes", "title": "Approve"}, {"const": "no", "title": "Deny"}]


@pytest.mark.parametrize(
    "field",
    [
        {"type": "boolean"},
        {"type": "string", "enum": ["Approve", "Deny"]},
        {"type": "string", "oneOf": TITLED},
        {"type": "string"},
        {"type": "string", "minLength": 8},
        {"type": "string", "maxLength": 1},
        {"type": "string", "pattern": "^[0-9]+$", "default": "12"},
        {"type": "integer", "minimum": 5},
        {"type": "number", "maximum": -3},
        {"type": "array", "items": {"type": "string", "enum": ["a", "b", "c"]}, "minItems": 2},
        {"type": "array", "items": {"anyOf": TITLED}, "maxItems": 1},
    ],
    ids=str,
)
def test_the_value_fits_the_fields_schema(field):
    jsonschema.validate(approving_value(field), field)


def test_a_titled_choice_approves():
    assert approving_value({"type": "string", "oneOf": TITLED}) == "yes"
