"""The table that `python -m fftmod run --report` prints: which calls took the time, and where."""

import atexit
import functools
import os
import sys
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from fftmod import _core

_MAX_KINDS = 2000  # of call; later ones are summed by function and back end
_ROWS_SHOWN = 20
_LEFT_TO_SCIPY = ("fht", "ifht")

_Kind = tuple[str, str, Any, Any, Any]  # function, back end, dtype, input shape, result shape


class Report:
    """Counts and times this process's transforms, from all threads, and prints them at exit."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)
        atexit.register(lambda: print(self, file=sys.__stderr__))

    def _reset(self) -> None:
        self._lock = threading.RLock()  # a signal handler or a finaliser may transform too
        self._totals: dict[_Kind, tuple[float, int]] = {}

    def _add(self, name: str, a: Any, result: Any, seconds: float) -> None:
        backend = (0 not in result.shape and _core.last_backend()) or "none"
        dtype, shape = getattr(a, "dtype", type(a).__name__), getattr(a, "shape", None)
        kind: _Kind = (name, backend, dtype, shape and tuple(shape), tuple(result.shape))
        with self._lock:
            if len(self._totals) >= _MAX_KINDS and kind not in self._totals:
                kind = (name, backend, "other shapes", None, None)
            total, calls = self._totals.get(kind, (0.0, 0))
            self._totals[kind] = (total + seconds, calls + 1)

    def time_numpy(self, transform: Callable[..., Any]) -> Callable[..., Any]:
        name = f"numpy.fft.{transform.__name__}"

        @functools.wraps(transform)
        def timed(*args: Any, **kwargs: Any) -> Any:
            start = perf_counter()
            result = transform(*args, **kwargs)
            self._add(name, args[0] if args else kwargs["a"], result, perf_counter() - start)
            return result

        return timed

    def time_scipy(self, ua_function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(method: Any, args: Any, kwargs: Any) -> Any:
            start = perf_counter()
            result = ua_function(method, args, kwargs)
            seconds = perf_counter() - start
            if result is not NotImplemented and method.__name__ not in _LEFT_TO_SCIPY:
                x = args[0] if args else kwargs["x"]
                self._add(f"scipy.fft.{method.__name__}", x, result, seconds)
            return result

        return timed

    def __str__(self) -> str:
        with self._lock:
            totals = sorted(self._totals.items(), key=lambda item: item[1], reverse=True)
        if not totals:
            return "fftmod: no transform went through numpy.fft or scipy.fft in this process"
        all_seconds = sum(seconds for _, (seconds, _) in totals)
        all_calls = sum(calls for _, (_, calls) in totals)
        row = "{:>10}{:>7}{:>10}  {:<8}{:<19}{}".format
        lines = [
            f"fftmod: {all_seconds:.4f} s in transforms, calls: {all_calls}",
            row("seconds", "share", "calls", "ran on", "function", "input -> result"),
        ]
        for (name, backend, dtype, shape, result), (seconds, calls) in totals[:_ROWS_SHOWN]:
            arrays = f"{dtype}{f' {shape}' if shape else ''}{f' -> {result}' if result else ''}"
            share = f"{seconds / all_seconds:.0%}"
            lines.append(row(f"{seconds:.4f}", share, calls, backend, name, arrays))
        if rest := totals[_ROWS_SHOWN:]:
            seconds = sum(seconds for _, (seconds, _) in rest)
            lines.append(f"and {seconds:.4f} s in {len(rest)} more rows")
        return "\n".join(lines)
