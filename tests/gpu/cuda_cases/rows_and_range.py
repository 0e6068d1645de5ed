"""On the GPU the rows of a batch stay independent, and the scale costs no range."""

import numpy as np
import pytest
from support import assert_close, random_array
from support.on_double import (
    nothing_is_left_behind,  # noqa: F401
)
from support.rows import assert_rows_are_independent, every_batch, one_call, one_filter, widened

import fftmod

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


@pytest.mark.parametrize("dtypes", ["fF", "dD"])
@pytest.mark.parametrize("case", SCALED)
def test_a_result_just_above_underflow_keeps_its_digits(case, dtypes):
    ours, theirs, is_complex, shape = SCALED[case]
    a = random_array(shape, np.dtype(dtypes[is_complex]))
    size = 2 * np.finfo(a.dtype).tiny / min(1, theirs(a).std())
    unit = 2.0 ** np.ceil(np.log2(float(size)))
    a *= unit
    expected = theirs(widened(a) / unit)
    error = np.linalg.norm(widened(ours(a)) / unit - expected) / np.linalg.norm(expected)
    assert error < 4 * np.finfo(a.dtype).eps


@pytest.mark.parametrize("n", [128, 135])
def test_a_scale_over_two_axes_overflows_no_sooner_than_numpys(n):
    a = np.full((2, 128, n // 2 + 1), 2.0**119, np.complex64)
    expected = np.fft.irfft2(a, (128, n))
    assert np.isfinite(expected).all()
    assert_close(fftmod.irfft2(a, (128, n)) / 2.0**119, expected / 2.0**119)


@every_batch
def test_a_nan_or_a_huge_row_leaves_its_neighbours_right(case, dtypes, order):
    assert_rows_are_independent(case, dtypes, order)
