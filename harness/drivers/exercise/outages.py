"""The ways in which online services really fail, as the stand-in's answers."""

from harness.drivers.host.stand_in import Answer
from harness.evidence.calls import Condition

_REFUSAL = {"error": {"message": "Scripted trouble at the service."}}
ANSWERS: dict[Condition, Answer] = {
    "dropped": Answer(drops=True),
    "401": Answer(401, body=_REFUSAL),
    "429": Answer(429, {"retry-after": "1"}, _REFUSAL),
    "500": Answer(500, body=_REFUSAL),
    "html": Answer(200, {"content-type": "text/html"}, "<!doctype html><title>Sign in to this network</title>"),
    "empty": Answer(200),
}
