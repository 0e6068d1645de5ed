"""Results that are so large that they serve as their own transform's temporary."""

import numpy as np
import pytest
from support import assert_close, assert_matches_numpy, random_array
from support.algorithms import on_the_cpu  # noqa: F401

import fftmod


@pytest.mark.parametrize(
    ("shape", "dtype", "s", "axes"),
    [
        ((1030, 513), "D", (1030, 1024), (0, 1)),
        ((1030, 1026), "F", (1030, 2051), (0, 1)),  # an odd length has a complex last bin
        ((900, 700), "D", (1100, 1000), (0, 1)),  # padded and cropped
        ((1200, 300), "D", (1100, 1000), (0, 1)),  # no last bin
        ((1030, 513), "i", (1030, 1024), (0, 1)),
        ((100, 90, 61), "D", (101, 96, 120), (0, 1, 2)),
        ((2, 300, 3, 601), "D", (300, 1200), (1, 3)),
    ],
)
def test_a_real_result_of_several_axes_is_numpys(cache, capsys, shape, dtype, s, axes):
    assert_matches_numpy("irfftn", random_array(shape, dtype), s=s, axes=axes, norm="ortho")
    cache.show_info()
    assert "copy" in capsys.readouterr().out


def test_nothing_is_written_between_the_rows_of_out():
    a = random_array((1030, 513), complex)[::-1]
    room = np.full((1030, 1027), 7.0)
    assert_close(fftmod.irfft2(a, out=room[::-1, 1:1025]), np.fft.irfft2(a))
    assert (room[:, [0, 1025, 1026]] == 7).all()


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "n"),
    [
        ("fft", (3**12,), "d", None),
        ("ifft", (2, 5**4 * 7 * 11 * 23), "f", None),
        ("fft", (500_000,), "h", 3**12),
    ],
)
def test_the_whole_spectrum_of_an_odd_real_line_is_numpys(name, shape, dtype, n):
    assert_matches_numpy(name, random_array(shape, dtype), n=n)


def test_odd_real_lines_reach_an_out_in_the_other_order():
    a = random_array((3, 3**12))
    out = np.empty(a.shape, complex, order="F")
    assert_close(fftmod.fft(a, out=out), np.fft.fft(a))
