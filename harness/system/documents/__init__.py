"""Read a YAML file that a user wrote into a validated model. Every mistake is reported with its file and line."""

from harness.system.documents.document import Document, Place
from harness.system.documents.section import RelativePath, Section, UnknownKey

__all__ = ["Document", "Place", "RelativePath", "Section", "UnknownKey"]
