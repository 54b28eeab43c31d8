"""Add to a file that other processes add to as well. The tap imports this, so it needs the standard library only."""

import io
import os
import sys

if sys.platform == "win32":
    import ctypes
    import msvcrt

    _EXCLUSIVE = 2
    # Windows keeps readers out of locked bytes, so the locked one lies far beyond the end of any journal.
    _LOCKED_BYTE = 1 << 62
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)

    class _Overlapped(ctypes.Structure):
        _fields_ = (("internal", ctypes.c_void_p * 2), ("offset", ctypes.c_uint64), ("event", ctypes.c_void_p))

    def _write_at_end(file: io.FileIO, data: bytes) -> None:
        """Here an append is a seek and then a write, and two at once overwrite each other."""
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
        place = ctypes.byref(_Overlapped(offset=_LOCKED_BYTE))
        if not _kernel.LockFileEx(handle, _EXCLUSIVE, 0, 1, 0, place):
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            file.write(data)
        finally:
            _kernel.UnlockFileEx(handle, 0, 1, 0, place)

else:

    def _write_at_end(file: io.FileIO, data: bytes) -> None:
        file.write(data)


def append(path: str | os.PathLike[str], data: bytes) -> None:
    """One unbuffered write keeps the data in one piece. The file is not kept open, so it may be emptied in between."""
    with io.FileIO(path, "a") as file:
        _write_at_end(file, data)
