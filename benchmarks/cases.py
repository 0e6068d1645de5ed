"""The calls that are raced: a fixed list, and a seeded sweep over the same five families."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Case:
    family: str
    function: str
    shape: tuple[int, ...]
    dtype: str
    axis: int = -1  # for the one-dimensional functions

    def __str__(self) -> str:
        axis = "" if self.axis == -1 else f" axis={self.axis}"
        return f"{self.function} {self.shape} {self.dtype}{axis}"

    @property
    def one_axis(self) -> bool:
        return self.function.endswith("fft")

    @property
    def axes(self) -> tuple[int, ...]:
        rank = len(self.shape)
        if self.one_axis:
            return (self.axis % rank,)
        return tuple(range(rank - 2 if self.function.endswith("2") else 0, rank))

    @property
    def keywords(self) -> dict[str, int]:
        return {} if self.axis == -1 else {"axis": self.axis}

    def array(self) -> NDArray[Any]:
        real, imaginary = np.random.default_rng(0).standard_normal((2, *self.shape))
        a = real + 1j * imaginary if self.dtype.startswith("complex") else real
        if self.function.startswith("irfft"):  # peers disagree on what is not a half spectrum
            a = np.fft.rfftn(np.fft.irfftn(a, axes=self.axes), axes=self.axes)
        return np.array(a, self.dtype, order="C")


LISTED = (
    Case("small", "fft", (64,), "complex128"),
    Case("small", "fft", (1024,), "complex128"),
    Case("small", "rfft", (1000,), "float64"),
    Case("small", "fft2", (32, 32), "complex64"),
    Case("long", "fft", (65536,), "complex128"),
    Case("long", "fft", (4194304,), "complex64"),
    Case("long", "rfft", (1000000,), "float64"),
    Case("awkward", "fft", (1009,), "complex128"),
    Case("awkward", "fft", (100003,), "complex128"),
    Case("awkward", "rfft", (64, 4097), "float64"),
    Case("batch", "fft", (4096, 256), "complex64"),
    Case("batch", "rfft", (1000, 2048), "float32"),
    Case("batch", "irfft", (1000, 1025), "complex128"),
    Case("batch", "fft", (1024, 1024), "complex128", axis=0),
    Case("n-d", "fft2", (512, 512), "complex128"),
    Case("n-d", "rfft2", (1080, 1920), "float32"),
    Case("n-d", "fftn", (128, 128, 128), "complex64"),
    Case("n-d", "irfftn", (96, 96, 49), "complex128"),
)

_SMOOTH = sorted(
    2**a * 3**b * 5**c * 7**d for a in range(23) for b in range(6) for c in range(7) for d in (0, 1)
)


def any_length(rng: np.random.Generator, low: float, high: float) -> int:
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))


def usual_length(rng: np.random.Generator, low: float, high: float) -> int:
    """A power of two, or else a length with no prime factor above 7."""
    target = any_length(rng, low, high)
    if rng.random() < 0.4:
        return 1 << round(math.log2(target))
    return min(_SMOOTH, key=lambda length: abs(length - target))


def _random_shape(rng: np.random.Generator, family: str) -> tuple[list[int], str, int]:
    """The shape of the signal, the function's suffix, and the axis."""
    if family == "small":
        if rng.random() < 0.3:
            return [usual_length(rng, 8, 64) for _ in range(2)], "2", -1
        return [usual_length(rng, 16, 4096)], "", -1
    if family == "long":
        return [usual_length(rng, 8192, 2**22)], "", -1
    if family == "awkward":
        if rng.random() < 0.5:
            return [any_length(rng, 100, 300_000)], "", -1
        length = any_length(rng, 30, 10_000)
        return [max(2, any_length(rng, 2**15, 2**19) // length), length], "", -1
    points = any_length(rng, 2**15, 2**21.5)
    if family == "batch":
        length = usual_length(rng, 16, 16384)
        lines = max(2, points // length)
        return ([length, lines], "", 0) if rng.random() < 0.4 else ([lines, length], "", -1)
    rank = 2 if rng.random() < 0.6 else 3
    side = points ** (1 / rank)
    return [usual_length(rng, side / 2, side * 2) for _ in range(rank)], "2n"[rank - 2], -1


def random_cases(count: int, seed: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    families = list(dict.fromkeys(case.family for case in LISTED))
    for index in range(count):
        family = families[index * len(families) // count]
        shape, suffix, axis = _random_shape(rng, family)
        function = ("fft", "ifft", "rfft", "irfft")[rng.integers(4)]
        bits = (32, 64)[rng.integers(2)]
        if function == "irfft":
            shape[axis] = shape[axis] // 2 + 1
        dtype = f"float{bits}" if function == "rfft" else f"complex{2 * bits}"
        yield Case(family, function + suffix, tuple(shape), dtype, axis)
