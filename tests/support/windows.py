"""What Linux tells in /proc or does by preloading, on Windows."""

import ctypes
import os
from ctypes import byref, wintypes

from fftmod import _core

kernel32 = ctypes.WinDLL("kernel32")
kernel32.CreateToolhelp32Snapshot.restype = kernel32.OpenThread.restype = wintypes.HANDLE
SNAPSHOT_OF_THREADS, THREAD_QUERY_INFORMATION = 0x4, 0x40


class ThreadEntry(ctypes.Structure):
    _fields_ = [
        (name, wintypes.DWORD)
        for name in ("size", "usage", "thread", "process", "priority", "delta", "flags")
    ]


def thread_ids():
    snapshot = wintypes.HANDLE(kernel32.CreateToolhelp32Snapshot(SNAPSHOT_OF_THREADS, 0))
    entry, found = ThreadEntry(size=ctypes.sizeof(ThreadEntry)), set()
    step = kernel32.Thread32First
    while step(snapshot, byref(entry)):
        if entry.process == os.getpid():
            found.add(entry.thread)
        step = kernel32.Thread32Next
    kernel32.CloseHandle(snapshot)
    return found


def processor_time(thread_id):
    """What the thread has used so far, in the kernel and outside it."""
    thread = wintypes.HANDLE(kernel32.OpenThread(THREAD_QUERY_INFORMATION, False, thread_id))
    times = [ctypes.c_uint64() for _ in range(4)]
    assert kernel32.GetThreadTimes(thread, *map(byref, times))
    kernel32.CloseHandle(thread)
    return times[2].value + times[3].value


def load_shim():
    """Puts common/exhaustion/failing_windows.c between the extension and the system."""
    shim = ctypes.CDLL(os.environ["FAILING_WINDOWS_DLL"])
    shim.shim_watch.restype = ctypes.c_bool
    assert shim.shim_watch(ctypes.c_void_p(ctypes.CDLL(_core.__file__)._handle))
    return shim
