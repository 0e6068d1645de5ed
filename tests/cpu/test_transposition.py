"""Lines that are contiguous in only one of the input and the output."""

import numpy as np
import pytest
import scipy.fft
from support import assert_close, input_for, random_array
from support.algorithms import on_the_cpu  # noqa: F401

from fftmod import scipy_fft


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("n", [20480, 20625])
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "dct"])
def test_long_lines_in_fortran_order_give_scipys_values_and_layout(isa, name, n, axis):
    ours, theirs = getattr(scipy_fft, name), getattr(scipy.fft, name)
    for values, precision in (n - 101, "f"), (n, "d"):  # padded, and not
        shape = (values, 5) if axis == 0 else (5, values)
        a = np.asfortranarray(input_for("rfft" if name == "dct" else name, shape, precision))
        result, expected = ours(a, n=n, axis=axis), theirs(a, n=n, axis=axis)
        assert (result.dtype, result.strides) == (expected.dtype, expected.strides)
        assert_close(result, expected)


def test_the_transposing_copy_converts_integers(cache, capsys):
    a = np.asfortranarray(random_array((17, 40001), np.int16))
    assert_close(scipy_fft.rfft(a, 40000), scipy.fft.rfft(a, 40000))
    cache.show_info()
    assert "as they are" in capsys.readouterr().out
