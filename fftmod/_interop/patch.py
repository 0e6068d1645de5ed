"""Put fftmod behind numpy.fft, and take it away again."""

from __future__ import annotations

import copyreg
import functools
import operator
import os
import threading
from typing import TYPE_CHECKING, Any

import numpy.fft

from fftmod._dispatch import ORIGINALS, in_numpy, overridable
from fftmod._helpers import fftshift, ifftshift
from fftmod._transforms import TRANSFORMS

if TYPE_CHECKING:
    from collections.abc import Callable


def _reduce_by_name(function: Any) -> Any:
    """Pickle as whatever numpy.fft has under this name when the pickle is loaded."""
    if function not in ORIGINALS.values():
        return function.__reduce__()
    import pkgutil

    return pkgutil.resolve_name, (f"numpy.fft:{function.__name__}",)


class _StandIn:
    """One of our functions under NumPy's name for it.

    It equals NumPy's function and has its hash, so an override's table finds either of the two,
    whichever it was filled with.
    """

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


_STAND_INS = {
    name: _StandIn(name, function)
    for name, function in (TRANSFORMS | {"fftshift": fftshift, "ifftshift": ifftshift}).items()
}
_NUMPY_FUNCTION = type(ORIGINALS["fft"])
_lock = threading.RLock()  # guards the two below, `in_numpy` and numpy.fft itself
_active: set[_Patch] = set()
_displaced: dict[str, Any] = {}
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


class _Patch:
    """One claim on numpy.fft, which stays patched until all claims are given up."""

    def __enter__(self) -> _Patch:
        with _lock:
            if not _active:
                _displaced.update({name: getattr(numpy.fft, name) for name in _STAND_INS})
                # Pickle would refuse NumPy's own functions once their names lead elsewhere.
                copyreg.pickle(_NUMPY_FUNCTION, _reduce_by_name)
                in_numpy.update(_STAND_INS)
                vars(numpy.fft).update(_STAND_INS)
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


def patch_numpy() -> _Patch:
    """Make the transforms and shifts of `numpy.fft` run on fftmod, from now on and in all threads.

    Use the result in a `with` statement, or call its `restore()`. NumPy gets its own functions
    back when every patch has ended, in whatever order.
    """
    return _Patch().__enter__()


def wrap_transforms(wrap: Callable[[Any], Any]) -> None:
    """Make a patched numpy.fft compute through ``wrap(transform)``, unless an override steps in."""
    for name, function in TRANSFORMS.items():
        _STAND_INS[name].run(overridable(wrap(function.__wrapped__)))


patch_numpy.__module__ = "fftmod"
