"""What the MCP witness saw."""

TOOL = "attest"


def describe(server: str) -> str:
    """The tool's description. Engines rename and wrap tools, but all pass this on, so it shows an offer to a model."""
    return f"Returns a fresh nonce from {server}"
