"""Race the cosine transforms against scipy.fft's, on one thread."""

from functools import partial

import numpy as np
import scipy.fft
from contestants import Call
from race import ALLOWED_EPS, median_seconds

from fftmod import scipy_fft

ROUNDS = 7
CASES = [
    ("dctn", 2, (2048, 2048), "float64"),
    ("dctn", 2, (2048, 2048), "float32"),
    ("dct", 2, (4096, 256), "float64"),
    ("dct", 2, (1000, 2048), "float32"),
    ("dct", 2, (100000, 8), "float32"),
    ("dct", 2, (65536,), "float64"),
    ("dct", 1, (1000, 1025), "float64"),
    ("dct", 3, (1000, 1000), "float64"),
    ("dct", 4, (1000, 1024), "float64"),
]


def main() -> None:
    print("\n| Call | Type | Times SciPy's speed |\n| --- | ---: | ---: |")
    for name, kind, shape, dtype in CASES:
        a = np.random.default_rng(0).standard_normal(shape).astype(dtype)
        calls: dict[str, Call] = {
            module.__name__: partial(getattr(module, name), a, kind, workers=1)
            for module in (scipy_fft, scipy.fft)
        }
        result, expected = (call() for call in calls.values())
        error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
        if not error < ALLOWED_EPS * np.finfo(dtype).eps:
            raise SystemExit(f"fftmod is wrong on {name} of {shape}")
        ours, theirs = median_seconds(calls, ROUNDS).values()
        print(f"| {name} {shape} {dtype} | {kind} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
