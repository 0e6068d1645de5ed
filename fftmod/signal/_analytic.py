"""The analytic signal."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fftmod._api.transforms import FFT, IFFT
from fftmod._core import transform_axis
from fftmod.signal._arguments import public, samples

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from fftmod.signal._arguments import Array


@public
def hilbert(x: ArrayLike, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal of real `x`, as `scipy.signal.hilbert`."""
    x = samples(x)
    if x.dtype.kind == "c":
        raise ValueError("x must be real.")
    n = x.shape[axis] if N is None else N
    if n <= 0:
        raise ValueError("N must be positive.")
    spectrum = transform_axis(FFT, x, n, axis, None, None)
    bins = np.moveaxis(spectrum, axis, -1)
    bins[..., 1 : (n + 1) // 2] *= 2
    bins[..., n // 2 + 1 :] = 0
    return transform_axis(IFFT, spectrum, n, axis, None, spectrum)
