"""Does all that ACP carries get through a bridge? Each check sets what the tap saw against what the session has."""

from harness.checks.carried.absence import Absent
from harness.checks.carried.lifetime import kept_apart, logged_in, none_left, not_replayed, revived, survived_start
from harness.checks.carried.prompts import file_delivered, image_delivered
from harness.checks.carried.replies import error_told, exact_text, plan_shown, stop_reason_shown, thoughts_shown
from harness.checks.carried.requests import file_read, file_written, permission_relayed, terminal_ran

__all__ = [
    "Absent",
    "error_told",
    "exact_text",
    "file_delivered",
    "file_read",
    "file_written",
    "image_delivered",
    "kept_apart",
    "logged_in",
    "none_left",
    "not_replayed",
    "permission_relayed",
    "plan_shown",
    "revived",
    "stop_reason_shown",
    "survived_start",
    "terminal_ran",
    "thoughts_shown",
]
