"""Read DSH session logs. The differences between formats 0, 3 and 4 end here."""

from harness.session_log.files import read_lines, write_log
from harness.session_log.reader import SessionLog, parse_log, read_log
from harness.session_log.turns import LoggedCall, LoggedTurn

__all__ = ["LoggedCall", "LoggedTurn", "SessionLog", "parse_log", "read_lines", "read_log", "write_log"]
