"""The one judge of whether an error, a missing value or an endless call is a fault. It needs no host.

It goes by the facts of the record: whose code it was, who raised the error, where each value of the input came from,
and what we did to that very call. Where those leave a doubt, it asks for a further call.
"""

from harness.checks.judge.errors import Nature, describe, error_behind, is_fault_unasked, is_slip, nature_of
from harness.checks.judge.page import is_page_fault, is_request_fault
from harness.checks.judge.rulings import Doubt, Fault, Unsettled, is_planted, rule
from harness.checks.judge.signs import Sign, Wording, missing_value, refuses, signs_of
from harness.checks.judge.standing import Standing, did_its_work, standing_of

__all__ = [
    "Doubt",
    "Fault",
    "Nature",
    "Sign",
    "Standing",
    "Unsettled",
    "Wording",
    "describe",
    "did_its_work",
    "error_behind",
    "is_fault_unasked",
    "is_page_fault",
    "is_planted",
    "is_request_fault",
    "is_slip",
    "missing_value",
    "nature_of",
    "refuses",
    "rule",
    "signs_of",
    "standing_of",
]
