"""The ways in which the scripted engine can misbehave. It reads them from its home each time, so a test can switch."""

import json
from pathlib import Path

FAULTS_FILE = Path(".scripted", "faults.json")
FAULTS = {
    "ignores-servers": "accepts MCP servers and never connects to them",
    "hides-tools": "lists a server's tools and does not offer them to the model",
    "invents-results": "reports a finished MCP call without making it",
    "drops-results": "calls the tool and keeps the result from the model",
    "hides-calls": "sends no tool_call updates",
    "drops-headers": "connects to HTTP servers without their headers",
    "drops-env": "starts stdio servers without their env entries",
    "shares-servers": "lets each session use the servers of the others",
    "late-tools": "has no MCP tools in a session's first turn",
    "saves-servers": "writes a session's servers into its own config",
    "no-sse": "does not advertise SSE",
    "drops-servers-on-load": "ignores the servers given to session/load and session/resume",
    "forgets": "loses the history on session/load and session/resume",
    "loses-sessions": "refuses session/load and session/resume",
    "nameless-calls": "describes a tool call by a sentence alone",
    "never-asks": "runs every tool without asking for permission",
    "ignores-rejection": "runs a tool although permission was refused",
    "ignores-cancel": "carries on after session/cancel",
    "no-commands": "announces no commands",
    "no-skills": "reads no skills",
    "wrong-version": "answers initialize with a protocol version that does not exist",
    "needs-login": "refuses to open a session until its owner logs in",
    "needs-authenticate": "refuses to open a session until its client calls authenticate",
    "no-funds": "refuses each prompt for lack of credit",
    "dies": "exits in the middle of a turn",
    "hangs": "never answers a prompt, cancelled or not",
    "junk": "prints lines that are not JSON on stdout",
    "floods-stderr": "writes 5 MB to stderr at its start and in each turn",
    "slow-start": "takes 6 seconds to answer initialize",
    "outlives-stdin": "keeps running when its client closes the pipe",
    "no-images": "does not advertise images, and refuses them",
    "drops-attachments": "keeps a prompt's images and files from the model",
    "no-replay": "replays nothing on session/load",
    "thinks-aloud": "sends its model's reasoning as part of the answer",
    "trims-pieces": "strips the white space around each piece of an answer",
    "hides-errors": "ends the turn as usual when its model fails",
    "crosses-sessions": "sends each answer to the session that was prompted last",
    "empty-plans": "sends its plans without their tasks",
}


def active(fault: str) -> bool:
    assert fault in FAULTS
    file = Path.home() / FAULTS_FILE
    return file.exists() and fault in json.loads(file.read_bytes())
