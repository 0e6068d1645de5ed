"""Promises about particular values: ignored parts, exact zeros, NaN, subnormals, long double."""

import numpy as np
import pytest
from support import ONE_AXIS, TRANSFORMS, assert_close, input_for, random_array, widened

import fftmod

pytestmark = pytest.mark.usefixtures("engine")
LENGTHS = (1, 2, 3, 8, 15, 30, 64, 101, 202, 1024, 8192)


@pytest.mark.parametrize("name", ["irfft", "hfft"])
@pytest.mark.parametrize("dtype", "FDG")
def test_imaginary_parts_of_the_real_bins_are_ignored_even_if_nan(name, dtype):
    for n in LENGTHS:
        for batch in ((), (5,)):
            a = random_array((*batch, n // 2 + 1), dtype)
            real_bins = [0, -1] if n % 2 == 0 else [0]
            a.imag[..., real_bins] = 0
            expected = getattr(np.fft, name)(widened(a), n)
            a.imag[..., real_bins] = np.nan
            assert_close(getattr(fftmod, name)(a, n), expected)


@pytest.mark.parametrize("name", ["rfft", "ihfft"])
@pytest.mark.parametrize("dtype", "fdg")
def test_the_real_bins_of_a_real_transform_are_exactly_real(name, dtype):
    for n in LENGTHS:
        for batch in ((), (5,)):
            result = getattr(fftmod, name)(random_array((*batch, n), dtype))
            assert not result.imag[..., [0, -1] if n % 2 == 0 else [0]].any()


@pytest.mark.parametrize("name", ONE_AXIS)
def test_cropped_values_are_never_read(name):
    a = input_for(name, (3, 20))
    expected = getattr(np.fft, name)(a, 11)
    a[:, 6 if name in ("irfft", "hfft") else 11 :] = np.nan
    assert_close(getattr(fftmod, name)(a, 11), expected)


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30])
def test_a_bad_row_affects_no_other(name, poison):
    function = getattr(fftmod, name)
    for n, precision, order in ((16, "f", "C"), (15, "d", "C"), (101, "d", "F"), (30, "f", "F")):
        a = np.array(input_for(name, (19, n), precision), order=order)
        clean = function(a, n)
        a[[2, 17], 1] = poison
        others = [row for row in range(19) if row not in (2, 17)]
        np.testing.assert_array_equal(function(a, n)[others], clean[others])


@pytest.mark.parametrize("dtype", "fdg")
def test_subnormals_are_not_flushed(dtype):
    a = np.zeros(16, dtype)
    a[0] = 64 * np.finfo(dtype).smallest_subnormal
    for function in (fftmod.fft, fftmod.rfft):
        assert (function(a) == a[0]).all()


@pytest.mark.parametrize("name", TRANSFORMS)
def test_ordinary_data_raises_no_floating_point_error(name):
    a = input_for(name, (6, 10))
    with np.errstate(all="raise"):
        result = getattr(fftmod, name)(a)
    assert_close(result, getattr(np.fft, name)(a))


def test_half_precision_is_scaled_correctly_past_its_own_range():
    n = 70000  # float16 rounds this to infinity
    assert_close(fftmod.ifft(np.ones(n, np.float16)), np.arange(n) == 0)
