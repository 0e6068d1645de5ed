"""Tell a user who looks for a name of scipy.fft in `fftmod` where it is."""

from typing import NoReturn

_IN_SCIPY_FFT = frozenset(
    {"dct", "dctn", "dst", "dstn", "idct", "idctn", "idst", "idstn"}
    | {"hfft2", "hfftn", "ihfft2", "ihfftn", "fht", "ifht", "fhtoffset"}
    | {"prev_fast_len", "get_workers", "set_workers"}
)


def explain_missing(name: str) -> NoReturn:
    message = f"module 'fftmod' has no attribute {name!r}"
    if name in _IN_SCIPY_FFT:
        message += f". It is in fftmod.scipy_fft: from fftmod.scipy_fft import {name}"
    raise AttributeError(message)
