"""Our functions in the guise of NumPy's."""

import functools
import operator
from typing import Any

import numpy.fft

ORIGINALS = {name: getattr(numpy.fft, name) for name in numpy.fft.__all__}


def reduce_by_name(function: Any) -> Any:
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
    __reduce__ = reduce_by_name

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
