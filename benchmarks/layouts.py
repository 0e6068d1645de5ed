"""Race scipy.fft on arrays in Fortran order, whose results are in C order, on one thread."""

import itertools
from functools import partial

import numpy as np
import scipy.fft
from race import median_seconds

from fftmod import scipy_fft

ROUNDS = 3
NAMES = ("fft", "rfft", "irfft", "dct")
BATCHES = [(400, 100), (2048, 31), (2048, 8), (16384, 7), (40000, 17)]  # length and lines


def lead(name: str, n: int, lines: int, precision: str, axis: int) -> float:
    values = n // 2 + 1 if name == "irfft" else n
    shape = (values, lines) if axis == 0 else (lines, values)
    dtype = precision if name in ("rfft", "dct") else precision.upper()
    a = np.random.default_rng(0).standard_normal(shape).astype(dtype, order="F")
    ours, theirs = (
        partial(getattr(module, name), a, n=n, axis=axis, workers=1)
        for module in (scipy_fft, scipy.fft)
    )
    np.testing.assert_allclose(ours(), theirs(), atol=1e-4 * abs(theirs()).max())
    seconds = median_seconds({"ours": ours, "theirs": theirs}, ROUNDS)
    return seconds["theirs"] / seconds["ours"]


def main() -> None:
    print("\nTimes SciPy's speed, at the least over both precisions and both axes:\n")
    print(f"| Lines | {' | '.join(NAMES)} |\n| --- |{' ---: |' * len(NAMES)}")
    for n, lines in BATCHES:
        leads = (
            min(lead(name, n, lines, *variant) for variant in itertools.product("fd", (0, 1)))
            for name in NAMES
        )
        print(f"| {lines} of {n} | {' | '.join(f'{x:.1f}' for x in leads)} |", flush=True)


if __name__ == "__main__":
    main()
