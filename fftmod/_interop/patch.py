"""Put other functions in numpy.fft, and take them away again."""

from __future__ import annotations

import copyreg
import functools
import operator
import os
import threading
from typing import Any

import numpy.fft

from fftmod._interop.dispatch import ORIGINALS, in_numpy


def _reduce_by_name(function: Any) -> Any:
    """Pickle as whatever numpy.fft has under this name when the pickle is loaded."""
    if function not in ORIGINALS.values():
        return function.__reduce__()
    import pkgutil

    return pkgutil.resolve_name, (f"numpy.fft:{function.__name__}",)


class StandIn:
    """One of our functions under NumPy's name for it.

    It equals NumPy's function and has its hash, so an override's table finds either of the two,
    whichever it was filled with.
    """

    # Like NumPy's function it allows no weak reference. Numba keys functions by one where it can,
    # and would then tell the two apart.
    __slots__ = ("__dict__",)

    __call__ = property(operator.attrgetter("_function"))  # a method would cost a frame
    __reduce__ = _reduce_by_name

    def __init__(self, name: str, function: Any) -> None:
        self._original = ORIGINALS[name]
        functools.update_wrapper(self, self._original, updated=())
        self.run(function)

    def run(self, function: Any) -> None:
        self._function = function
        # ndarray.__array_function__ calls the first, and some overrides call the second.
        self._implementation = self.__wrapped__ = function.__wrapped__

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)

    def __repr__(self) -> str:
        return f"<numpy.fft.{self._original.__name__}, patched by fftmod>"


_NUMPY_FUNCTION = type(ORIGINALS["fft"])
_lock = threading.RLock()  # guards the two below, `in_numpy` and numpy.fft itself
_active: set[Patch] = set()
_displaced: dict[str, Any] = {}
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


class Patch:
    """One claim on numpy.fft, which stays patched until all claims are given up."""

    def __init__(self, stand_ins: dict[str, StandIn]) -> None:
        self._stand_ins = stand_ins

    def __enter__(self) -> Patch:
        with _lock:
            if not _active:
                _displaced.update({name: getattr(numpy.fft, name) for name in self._stand_ins})
                # Pickle would refuse NumPy's own functions once their names lead elsewhere.
                copyreg.pickle(_NUMPY_FUNCTION, _reduce_by_name)
                in_numpy.update(self._stand_ins)
                vars(numpy.fft).update(self._stand_ins)
            _active.add(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.restore()

    def restore(self) -> None:
        """Give up this patch. Doing so again has no effect."""
        with _lock:
            if _active == {self}:
                vars(numpy.fft).update(_displaced)
                in_numpy.clear()
                del copyreg.dispatch_table[_NUMPY_FUNCTION]
            _active.discard(self)
