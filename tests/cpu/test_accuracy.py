"""Rounding error, against a transform in higher precision and against SciPy's error."""

import functools
import statistics

import numpy as np
import pytest
from support import input_for, norm_of

import fftmod

scipy_fft = pytest.importorskip("scipy.fft")

pytestmark = [
    pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="long double is only double"),
    pytest.mark.skipif(
        fftmod.config.get_options()["backend"] == "cuda", reason="bounds of the CPU engine"
    ),
]

SHORT = range(1, 601)
PRIMES = (1009, 2053, 4099, 10007, 65537, 100003, 999983)
SMOOTH = (1000, 1024, 2187, 4096, 15625, 30030, 65536, 117649, 531441, 720720, 10**6, 2**20)
MIXED = (2 * 1009, 17 * 241, 3 * 65537, 61 * 67, 359 * 719)


@pytest.fixture(scope="module")
def reference():
    """Gives a random input, its transform in the next precision up, and SciPy's error on it."""

    @functools.cache
    def compute(name, precision, n, lines):
        a = input_for(name, (lines, n // 2 + 1 if name == "irfft" else n), precision)
        wider = np.promote_types(a.dtype, np.longdouble if precision == "d" else np.float64)
        exact = getattr(np.fft, name)(a.astype(wider), n)
        return a, exact, error_in_eps(getattr(scipy_fft, name)(a, n), exact)

    return compute


def error_in_eps(result, exact):
    return float(norm_of(result - exact) / norm_of(exact) / np.finfo(result.dtype).eps)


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
        a, exact, theirs = reference(name, precision, n, lines)
        ours = error_in_eps(getattr(fftmod, name)(a, n), exact)
        assert ours < 5, n
        if ours > 0 and theirs > 0:
            ratios.append(ours / theirs)
    print(f"{statistics.geometric_mean(ratios):.3f} times SciPy's error")
    assert statistics.geometric_mean(ratios) <= 1.15


@pytest.mark.parametrize("n", [*range(1, 70), 127, 167, 360, 509, 1024])
def test_long_double_is_accurate_against_the_definition(n):
    a = input_for("fft", (n,), "g")
    turns = np.outer(range(n), range(n)) % n
    angles = 8 * np.arctan(np.longdouble(1)) * np.where(2 * turns > n, turns - n, turns) / n
    exact = np.sum((np.cos(angles) - 1j * np.sin(angles)) * a, axis=1)
    assert error_in_eps(fftmod.fft(a), exact) < 5
