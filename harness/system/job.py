"""What Windows has in place of a process group. The tap imports this, so it needs the standard library only."""

import sys

if sys.platform == "win32":
    import ctypes

    _EXTENDED_LIMITS = 9
    _BREAKAWAY_OK, _KILL_ON_CLOSE = 0x800, 0x2000

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on a 64-bit system."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", ctypes.c_uint32), ("rest", ctypes.c_int64 * 15))

    def end_descendants_at_exit() -> None:
        """However this process ends, all that it starts from now on ends too, even what has lost its parent."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_BREAKAWAY_OK | _KILL_ON_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))

else:

    def end_descendants_at_exit() -> None:
        """Here the caller signals a process group instead."""
