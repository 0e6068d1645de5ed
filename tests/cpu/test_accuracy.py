"""Rounding error, against a transform in higher precision and against SciPy's error."""

import functools
import statistics

import numpy as np
import pytest
from support import REFERENCE_REAL, exact, input_for, norm_of, widened

import fftmod

scipy_fft = pytest.importorskip("scipy.fft")

pytestmark = pytest.mark.skipif(
    fftmod.config.get_options()["backend"] == "cuda", reason="bounds of the CPU engine"
)

SHORT = range(1, 601)
PRIMES = (1009, 2053, 4099, 10007, 65537, 100003, 999983)
SMOOTH = (1000, 1024, 2187, 4096, 15625, 30030, 65536, 117649, 531441, 720720, 10**6, 2**20)
MIXED = (2 * 1009, 17 * 241, 3 * 65537, 61 * 67, 359 * 719)


@pytest.fixture(scope="module")
def reference():
    """Gives a random input, its transform in a higher precision, and SciPy's error on it."""

    @functools.cache
    def compute(name, precision, n, lines):
        a = input_for(name, (lines, n // 2 + 1 if name == "irfft" else n), precision)
        if precision == "f":
            expected = getattr(np.fft, name)(a.astype(np.promote_types(a.dtype, float)), n)
        elif np.float64 != REFERENCE_REAL:
            expected = getattr(np.fft, name)(widened(a), n)
        else:
            expected = getattr(exact, name)(a, n)
        return a, expected, error_in_eps(getattr(scipy_fft, name)(a, n), expected)

    return compute


def error_in_eps(result, expected):
    error = expected.error_of(result) if isinstance(expected, exact.Split) else result - expected
    return float(norm_of(error) / norm_of(result - error) / np.finfo(result.dtype).eps)


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="long double is only double")
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_the_reference_in_double_agrees_with_long_double(name):
    for n in *range(1, 20), 600, 4099, 30030:
        a = input_for(name, (2, n // 2 + 1 if name == "irfft" else n))
        wide = getattr(np.fft, name)(a.astype(np.result_type(a, np.longdouble)), n)
        assert norm_of(getattr(exact, name)(a, n).error_of(wide)) < 2.0**-60 * norm_of(wide), n


@pytest.mark.parametrize("precision", ["f", "d"])
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
@pytest.mark.parametrize(
    ("lengths", "lines"),
    [(SHORT, 1), (SHORT, 17), (PRIMES + SMOOTH + MIXED, 1)],
    ids=["short", "short-batched", "long"],
)
def test_error_is_under_5_eps_and_near_scipys(isa, reference, name, precision, lengths, lines):
    ratios = []
    for n in lengths:
        a, expected, theirs = reference(name, precision, n, lines)
        ours = error_in_eps(getattr(fftmod, name)(a, n), expected)
        assert ours < 5, n
        if ours > 0 and theirs > 0:
            ratios.append(ours / theirs)
    print(f"{statistics.geometric_mean(ratios):.3f} times SciPy's error")
    assert statistics.geometric_mean(ratios) <= 1.15


@pytest.mark.parametrize("n", [*range(1, 70), 127, 167, 360, 509, 1024])
def test_long_double_is_accurate_against_the_definition(n):
    a = input_for("fft", (n,), "g")
    turns = np.arange(n)
    angles = 8 * np.arctan(np.longdouble(1)) * np.where(2 * turns > n, turns - n, turns) / n
    roots = np.cos(angles) - 1j * np.sin(angles)
    expected = np.sum(roots[np.outer(turns, turns) % n] * a, axis=1)
    assert error_in_eps(fftmod.fft(a), expected) < 5
