"""Sequences u**(k*k) * v**k, accurate to a few roundings however large k is.

In floating point, a phase that has grown to a million turns has lost six digits. Here a base keeps
its angle in turns, in fixed point, so that whole turns drop out exactly as integers wrap round.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from fftmod import _core

if TYPE_CHECKING:
    from typing import Any

    from fftmod.signal._arguments import Array

_WORD = 1 << 64
_TURN = _WORD * _WORD
_TWO_PI = 8 * np.arctan(np.longdouble(1))
_LONGEST_DIRECT = 1536  # from here on, three short tables cost less than an exponential for each k


class Base(NamedTuple):
    """A complex number, by its logarithm."""

    growth: Any  # the logarithm of its modulus, in long double
    angle: int  # a whole turn is _TURN

    @classmethod
    def on_circle(cls, turns: Fraction) -> Base:
        return cls(0, turns.numerator * _TURN // turns.denominator)

    @classmethod
    def of(cls, z: complex) -> Base:
        log = np.log(np.clongdouble(z))
        numerator, denominator = (log.imag / _TWO_PI).as_integer_ratio()
        return cls(log.real, numerator * _TURN // denominator)

    def power(self, exponent: int) -> Base:
        return Base(self.growth * exponent, self.angle * exponent)

    def square_root(self) -> Base:
        return Base(self.growth / 2, self.angle // 2)


ONE = Base(0, 0)


def _direct(u: Base, v: Base, count: int) -> Array:
    (u_high, u_low), (v_high, v_low) = (
        divmod(u.angle % _TURN, _WORD),
        divmod(v.angle % _TURN, _WORD),
    )
    index, k = np.arange(count, dtype=np.uint64), np.arange(count, dtype=float)
    high = ((index * u_high + v_high) * index).view(np.int64)
    low = (k * (u_low / _WORD) + v_low / _WORD) * k
    radians = (high + low) * (2 * math.pi / _WORD)
    values = np.empty(count, complex)
    np.cos(radians, out=values.real)
    np.sin(radians, out=values.imag)
    if u.growth or v.growth:
        # The rounding of an exponent above 1 would show in the result.
        is_steep = abs(u.growth) * count * count + abs(v.growth) * count > 1
        real = np.longdouble if is_steep else np.float64
        values *= np.exp((k * real(u.growth) + real(v.growth)) * k)
    return values


def chirp(u: Base, v: Base, count: int) -> Array:
    """u**(k*k) * v**k for k in range(count), in complex128.

    A long one is a product of three short ones, in q, r and q + r, where k = q b + r:

        k**2 = (b**2 - b) q**2 + (1 - b) r**2 + b (q + r)**2
    """
    if count <= _LONGEST_DIRECT:
        return _direct(u, v, count)
    b = math.isqrt(count)
    rows = -(-count // b)
    by_row = _direct(u.power(b * b - b), v.power(b), rows)
    by_column = _direct(u.power(1 - b), v, b)
    by_sum = _direct(u.power(b), ONE, rows + b)
    values = _core.empty((rows, b), by_sum.dtype)
    np.multiply(as_strided(by_sum, (rows, b), by_sum.strides * 2), by_column, out=values)
    values *= by_row[:, None]
    return values.reshape(-1)[:count]
