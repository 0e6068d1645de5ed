"""NaN, infinity and huge values stay in their own row of a batch. These also run on the double.

cuFFT picks its algorithm by length, precision and stride. At most odd lengths, such as 39, 131 and
1001, it transforms two real rows as one complex row, which would let them through.
"""

from functools import partial

import numpy as np
import pytest
from support import assert_close, random_array

import fftmod
from fftmod import config
from fftmod._cli import check

BAD_ROWS = [2, 5]  # one in each half of a pair


def cosine(a, n, axis, *, type, sine):
    return check._dctn(a, type, sine, (n,), (axis,), "backward")


def halve(a, n, axis):
    half = np.full((1, 1), 0.5, a.dtype)
    response = half if isinstance(a, np.ndarray) else fftmod.to_device(half)
    return fftmod.spectral_filter(a, response, (n,), (axis,))


FOURIER = {name: getattr(fftmod, name) for name in ("fft", "rfft", "irfft", "hfft", "ihfft")}
BUILT_ON_THEM = {
    "dct2": partial(cosine, type=2, sine=False),
    "dst3": partial(cosine, type=3, sine=True),
    "dct4": partial(cosine, type=4, sine=False),
    "filter": halve,
}


def on_host(function, a, **arguments):
    with config.options(backend="cuda"):
        return function(a, **arguments)


def on_device(function, a, **arguments):
    return function(fftmod.to_device(a), **arguments).get()


def assert_rows_are_independent(function, rows, axis, run):
    def transform(rows):
        a = np.ascontiguousarray(np.moveaxis(rows, 1, axis))
        return np.moveaxis(run(function, a, n=rows.shape[1], axis=axis), axis, 1)

    with config.options(backend="cpu"):
        wide = rows.astype(np.promote_types(rows.dtype, np.float64))
        expected = np.delete(function(wide, n=rows.shape[1], axis=1), BAD_ROWS, 0)
    clean = np.delete(transform(rows), BAD_ROWS, 0)
    assert_close(clean, expected)

    # One plan gives the same bits for the same row, so any change has come from a neighbour.
    rows[BAD_ROWS] *= 1e20
    np.testing.assert_array_equal(np.delete(transform(rows), BAD_ROWS, 0), clean)
    rows[BAD_ROWS, [1, 3]] = np.nan, np.inf
    result = transform(rows)
    assert np.isnan(result[BAD_ROWS[0]]).any()
    assert not np.isfinite(result[BAD_ROWS[1]]).all()
    np.testing.assert_array_equal(np.delete(result, BAD_ROWS, 0), clean)


@pytest.mark.parametrize("run", [on_host, on_device])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("precision", "fd")
@pytest.mark.parametrize("n", [9, 39, 64, 131, 1000, 1001, 2187])
@pytest.mark.parametrize("name", FOURIER)
def test_fourier_transforms(name, n, precision, axis, run):
    dtype = precision.upper() if name in ("irfft", "hfft") else precision
    assert_rows_are_independent(FOURIER[name], random_array((8, n), dtype), axis, run)


@pytest.mark.parametrize(("run", "axis"), [(on_host, 1), (on_device, 0)])
@pytest.mark.parametrize("precision", "fd")
@pytest.mark.parametrize("n", [39, 131, 1001])
@pytest.mark.parametrize("name", BUILT_ON_THEM)
def test_cosines_sines_and_filters(name, n, precision, axis, run):
    assert_rows_are_independent(BUILT_ON_THEM[name], random_array((8, n), precision), axis, run)


@pytest.mark.parametrize("run", [on_host, on_device])
@pytest.mark.parametrize("n", [39, 131, 1001])
@pytest.mark.parametrize(("name", "dtype"), [("rfft2", "f"), ("irfft2", "D"), ("fft2", "d")])
def test_images_of_odd_height_and_width(name, dtype, n, run):
    images = random_array((4, 3, n), dtype)
    transform = partial(run, getattr(fftmod, name), images, s=(3, n))
    clean = transform()
    for poison in (1e20, np.nan):
        images[1] *= poison
        np.testing.assert_array_equal(np.delete(transform(), 1, 0), np.delete(clean, 1, 0))
