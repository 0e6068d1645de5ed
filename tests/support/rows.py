"""Calls on batches of rows, and the check that no row affects another."""

import numpy as np
import pytest
import scipy.fft

import fftmod
from fftmod import scipy_fft
from support import assert_close, random_array, widened


def one_call(name, **arguments):
    ours = getattr(scipy_fft if name.lstrip("i").startswith("d") else fftmod, name)
    return lambda a: ours(a, **arguments), lambda a: getattr(scipy.fft, name)(a, **arguments)


def one_filter(n, real):
    response = random_array(n // 2 + 1 if real else n, np.complex64)
    forward, backward = (np.fft.rfft, np.fft.irfft) if real else (np.fft.fft, np.fft.ifft)
    return (
        lambda a: fftmod.spectral_filter(a, response, axes=[-1]),
        lambda a: backward(forward(a) * response, n),
    )


# Ours and the reference, whether the input is complex, and the shape of a row.
ODD = {
    **{name: (*one_call(name), False, (131,)) for name in ("rfft", "ihfft", "fft", "ifft")},
    **{name: (*one_call(name, n=39), True, (20,)) for name in ("irfft", "hfft")},
    **{name: (*one_call(name), False, (6, 39)) for name in ("rfft2", "fft2")},
    "padded rfft": (*one_call("rfft", n=39), False, (30,)),
    "padded irfft2": (*one_call("irfft2", s=(7, 39)), True, (6, 17)),
    "rfftn": (*one_call("rfftn", axes=(4, 2, 3, 1)), False, (5, 2, 3, 4)),
    "irfftn": (*one_call("irfftn", s=(4, 2, 3, 5), axes=(4, 2, 3, 1)), True, (3, 2, 3, 4)),
    **{
        f"{name} {type}": (*one_call(name, type=type), False, (39,))
        for name in ("dct", "dst")
        for type in (1, 2, 3, 4)
    },
    "complex dct": (*one_call("dct"), True, (39,)),
    "dctn": (*one_call("dctn", axes=(1, 2)), False, (5, 17)),
    "idstn": (*one_call("idstn", axes=(1, 2)), False, (5, 17)),
    "filter": (*one_filter(39, real=True), False, (39,)),
}


def every_batch(test):
    """Runs a test with each of the arguments of assert_rows_are_independent."""
    for name, values in ("case", ODD), ("dtypes", ["fF", "dD"]), ("order", "CF"):
        test = pytest.mark.parametrize(name, values)(test)
    return test


def assert_rows_are_independent(case, dtypes, order):
    ours, theirs, is_complex, shape = ODD[case]
    a = np.array(random_array((17, *shape), np.dtype(dtypes[is_complex])), order=order)
    a[0].flat[1] = np.nan
    a[3] *= 1e20
    with np.errstate(invalid="ignore"):
        result, expected = ours(a), theirs(widened(a))
    assert np.isnan(result[0]).any()
    assert_close(result[3] / 2.0**66, expected[3] / 2.0**66)
    ordinary = [1, 2, *range(4, 17)]
    assert_close(result[ordinary], expected[ordinary])
