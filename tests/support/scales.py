"""Calls that scale their result, and the checks that this costs no range."""

import numpy as np

import fftmod
from support import assert_close, random_array, widened
from support.rows import one_call, one_filter

N = 2**16
SCALED = {
    "irfft": (*one_call("irfft"), True, (N // 2 + 1,)),
    "odd irfft": (*one_call("irfft", n=3**10), True, (2, 3**10 // 2 + 1)),
    "irfft2": (*one_call("irfft2"), True, (256, 129)),
    "hfft": (*one_call("hfft", norm="ortho"), True, (N // 2 + 1,)),
    "padded ifft": (*one_call("ifft", n=N), True, (N - 1,)),
    "padded rfft": (*one_call("rfft", n=N, norm="forward"), False, (N - 1,)),
    **{f"idct {type}": (*one_call("idct", type=type), False, (N,)) for type in (1, 2, 3, 4)},
    "idst": (*one_call("idst", norm="ortho"), False, (N,)),
    "real filter": (*one_filter(N, real=True), False, (N,)),
    "complex filter": (*one_filter(N, real=False), True, (N,)),
}


def assert_keeps_digits_near_underflow(call, dtypes):
    ours, theirs, is_complex, shape = call
    a = random_array(shape, np.dtype(dtypes[is_complex]))
    size = 2 * np.finfo(a.dtype).tiny / min(1, theirs(a).std())
    unit = 2.0 ** np.ceil(np.log2(float(size)))
    a *= unit
    expected = theirs(widened(a) / unit)
    error = np.linalg.norm(widened(ours(a)) / unit - expected) / np.linalg.norm(expected)
    assert error < 4 * np.finfo(a.dtype).eps


def assert_two_axes_overflow_no_sooner_than_numpys(n):
    a = np.full((2, 128, n // 2 + 1), 2.0**119, np.complex64)
    expected = np.fft.irfft2(a, (128, n))
    assert np.isfinite(expected).all()
    assert_close(fftmod.irfft2(a, (128, n)) / 2.0**119, expected / 2.0**119)
