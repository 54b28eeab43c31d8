from harness.evidence.calls import Input
from harness.steps.calls.strangers import without_credentials


def test_a_stranger_has_the_headers_that_stand_in_the_code_and_no_token():
    known = {"content-type": "application/json", "x-asked-by": "notes-page", "x-built": "cGFnZQ=="}
    given = Input(kind="route", name="/a", value={"headers": known | {"x-token": "tulip", "x-id": "4f2a" * 8}})
    assert without_credentials(given, "fetch('/a', { headers: { 'x-asked-by': 'notes-page' } })").value == {
        "headers": known
    }
