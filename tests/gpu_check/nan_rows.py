"""NaN and infinity stay in their own row of a batch. These also run on the test double.

cuFFT picks its algorithm by length, precision and stride, and one that transformed two real rows as
one complex row would let them through.
"""

import numpy as np
import pytest
from support import input_for

import fftmod
from fftmod import config


def on_host(function, a, **arguments):
    with config.options(backend="cuda"):
        return function(a, **arguments)


def on_device(function, a, **arguments):
    return function(fftmod.to_device(a), **arguments).get()


@pytest.mark.parametrize("run", [on_host, on_device])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("precision", "fd")
@pytest.mark.parametrize("n", [9, 64, 131, 1000, 2187])
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_other_rows_keep_their_bits(name, n, precision, axis, run):
    def transform(rows):
        a = np.ascontiguousarray(np.moveaxis(rows, 1, axis))
        return np.moveaxis(run(getattr(fftmod, name), a, n=n, axis=axis), axis, 1)

    rows = input_for(name, (8, n), precision)
    clean = transform(rows)
    rows[2, 1], rows[5, 3] = np.nan, np.inf  # one in each half of a pair
    result = transform(rows)
    assert np.isnan(result[2]).any()
    assert not np.isfinite(result[5]).all()
    np.testing.assert_array_equal(np.delete(result, [2, 5], 0), np.delete(clean, [2, 5], 0))
