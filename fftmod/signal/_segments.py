"""The arguments that welch, stft and their relatives share.

A warning opens with the words that programs' filters for SciPy's match.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from scipy.signal import get_window

from fftmod.signal._arguments import samples, warn
from fftmod.signal._frames import TRENDS

if TYPE_CHECKING:
    from collections.abc import Callable

    from fftmod.signal._arguments import Array

SCIPY_VERSION = tuple(int(part) for part in scipy.__version__.split(".")[:2])
HANN, TUKEY = ("hann_periodic", "tukey_periodic") if SCIPY_VERSION >= (1, 17) else ("hann", "tukey")
DEFAULT_NPERSEG = 256
_LONGEST_KEPT_WINDOW = 1 << 15


def warn_of_complex_input() -> None:
    warn("Input data is complex, switching to return_onesided=False")


def result_precision(*signals: Array) -> np.dtype[Any]:
    """The real type of the results: single precision if that holds every sample exactly."""
    return np.finfo(np.result_type(*signals, np.complex64)).dtype


def positive_length(nperseg: Any) -> int:
    if int(nperseg) < 1:
        raise ValueError(f"Parameter nperseg={nperseg} must be at least 1")
    return int(nperseg)


def is_named(window: Any) -> bool:
    return isinstance(window, str | tuple)


_kept_window = functools.lru_cache(maxsize=16)(get_window)


def window_values(window: Any, nperseg: int | None) -> Array:
    """In double precision at least, and not to be written to."""
    if not is_named(window):
        values = samples(window)
        if values.ndim != 1 or not values.size:
            raise ValueError(f"a window has one axis and some values, not shape {values.shape}")
        if nperseg not in (None, len(values)):
            raise ValueError(f"the window has {len(values)} values, and nperseg is {nperseg}")
    elif isinstance(window, str) and nperseg is not None and nperseg <= _LONGEST_KEPT_WINDOW:
        values = _kept_window(window, nperseg)
    else:
        values = get_window(window, nperseg)
    return values.astype(np.promote_types(values.dtype, np.float64), copy=False)


def fitted_window(window: Any, nperseg: Any, length: int, warning: str | None = None) -> Array:
    """The window for a signal of that length. One that is given by name shrinks to fit."""
    nperseg = None if nperseg is None else positive_length(nperseg)
    if is_named(window):
        nperseg = nperseg or DEFAULT_NPERSEG
        if nperseg > length:
            warning = warning or "nperseg = {0} is greater than input length  = {1}"
            warn(f"{warning.format(nperseg, length)}, using nperseg = {length}")
            nperseg = length
    values = window_values(window, nperseg)
    if len(values) > length:
        raise ValueError(f"the window has {len(values)} values, and the signal only {length}")
    return values


def transform_length(nfft: Any, nperseg: int) -> int:
    length = nperseg if nfft is None else int(nfft)
    if length < nperseg:
        raise ValueError(f"nfft={nfft} is less than nperseg={nperseg}")
    return length


def hop_for(noverlap: Any, nperseg: int) -> int:
    hop = nperseg - (nperseg // 2 if noverlap is None else int(noverlap))
    if hop < 1:
        raise ValueError(f"noverlap={noverlap} must be less than nperseg={nperseg}")
    return hop


def check_choice(name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def trend_for(detrend: Any, axis: int) -> str | Callable[[Array], Array] | None:
    """A function is given all the frames, with the samples of each along `axis`."""
    if callable(detrend):
        return lambda frames: np.moveaxis(detrend(np.moveaxis(frames, -1, axis)), axis, -1)
    check_choice("detrend", detrend or None, *TRENDS)
    return detrend or None


def power_scale(window: Array, scaling: Any, fs: Any) -> Any:
    """What multiplies the squared spectrum."""
    check_choice("scaling", scaling, "density", "spectrum")
    return 1 / (fs * (window * window).sum() if scaling == "density" else window.sum() ** 2)


def frequencies(nfft: int, fs: Any, onesided: bool) -> Array:
    return (np.fft.rfftfreq if onesided else np.fft.fftfreq)(nfft, 1 / fs)
