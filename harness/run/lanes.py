"""How many trials this machine can run side by side."""

import os

import psutil

SETTING = "DSH_E2E_LANES"
# A host with its sessions, and a page.
LANE_BYTES = 1 << 30


def lane_count() -> int:
    if (given := os.environ.get(SETTING, "").strip()).isdecimal() and int(given):
        return int(given)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // LANE_BYTES))
