"""Transforms to about 66 bits, from arithmetic in double alone.

A number is a head, which is a multiple of 2**-16, and a small tail. Products of heads are exact,
and so is their convolution by FFT once it is rounded to multiples of 2**-32. Every other term is
2**16 times smaller, and so is its error. Bluestein's chirp makes any transform a convolution.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

GRID = 2.0**-16
BITS = 128  # of the integers that the roots start from
TWO_PI = 0x6487ED5110B4611A62633145C06E0E689  # times 2**BITS


def rounded(values, grid):
    return np.round(values * (1 / grid)) * grid


class Split(NamedTuple):
    head: np.ndarray
    tail: np.ndarray

    @classmethod
    def of(cls, values, tail=0):
        head = rounded(values, GRID)
        return cls(head, values - head + tail)

    def map(self, function):
        return Split(function(self.head), function(self.tail))

    def times(self, other):
        small = self.head * other.tail + self.tail * (other.head + other.tail)
        return Split.of(self.head * other.head, small)

    def over(self, n):
        head = rounded(self.head / n, GRID * GRID)
        return Split(head, (self.head - head * n + self.tail) / n)

    def error_of(self, result):
        return result - self.head - self.tail


def powers(step, order, count):
    """exp(-2 pi i k step / order) for k in range(count), by way of integers."""
    angle, term, series = TWO_PI * step // order, 1 << BITS, [0] * 4
    for power in range(80):
        series[power % 4] += term
        term = (term * angle >> BITS) // (power + 1)
    cosine, sine = series[0] - series[2], series[3] - series[1]
    re, im, parts = 1 << BITS, 0, []
    for _ in range(count):
        parts += re, im
        re, im = re * cosine - im * sine >> BITS, re * sine + im * cosine >> BITS
    pieces = np.array([divmod(part, 1 << BITS - 16) for part in parts], float)
    return Split((pieces[:, 0] * GRID).view(complex), (pieces[:, 1] * 2.0**-BITS).view(complex))


def roots(exponents, order):
    """exp(-2 pi i k / order) for an array of k in range(order)."""
    width = math.isqrt(order)
    high, low = np.divmod(exponents, width)
    coarse = powers(width, order, order // width + 1).map(lambda part: part[high])
    return coarse.times(powers(1, order, width).map(lambda part: part[low]))


@functools.lru_cache(1)
def chirp_and_spectrum(n):
    chirp = roots(np.arange(n, dtype=np.int64) ** 2 % (2 * n), 2 * n)
    length = min(odd << (2 * n // odd).bit_length() for odd in (1, 3, 5, 9, 15))
    gap = np.zeros(length - 2 * n + 1)
    return chirp, chirp.map(lambda part: np.fft.fft(np.r_[part, gap, part[:0:-1]].conj()))


def fft(a, n):
    """Of complex values near 1 in size, along the last axis, for n up to a few million."""
    chirp, theirs = chirp_and_spectrum(n)
    ours = Split.of(a).times(chirp).map(lambda part: np.fft.fft(part, len(theirs.head)))
    heads = np.fft.ifft(ours.head * theirs.head)[..., :n]
    small = np.fft.ifft(ours.head * theirs.tail + ours.tail * (theirs.head + theirs.tail))[..., :n]
    return Split.of(rounded(heads, GRID * GRID), small).times(chirp)


def rfft(a, n):
    return fft(a, n).map(lambda part: part[..., : n // 2 + 1])


def irfft(a, n):
    whole = np.concatenate([a.conj(), a[..., (n - 1) // 2 : 0 : -1]], axis=-1)
    return fft(whole, n).map(np.real).over(n)
