"""What fftmod costs around its arithmetic: a small call, a first call, the import, and growth."""

import compileall
import math
import statistics
import subprocess
import sys
import time
from functools import partial
from types import ModuleType

import numpy as np
from cases import LISTED, Case, random_cases
from contestants import CONTESTANTS, Call
from race import median_seconds

import fftmod

ROUNDS = 5
MIN_PLANNED_POINTS = 4096
SHORT = [
    Case("short", function, (n,), dtype)
    for n in (4096, 4097, 4099, 4200, 5003, 2 * 4099, 65537)
    for function, dtype in (("fft", "complex128"), ("rfft", "float32"))
]
# The least and greatest length of each range, and how many lengths of each kind to take from it.
RANGES = [(2, 32, 31), (33, 128, 96), (129, 700, 572), (701, 4096, 60), (4097, 65536, 12)]
RANGES += [(65537, 2**21, 3)]
KINDS = ("any", "smooth", "prime", "twice a prime")
TRANSFORMS = [(name, real) for name in ("fft", "rfft", "irfft") for real in ("f4", "f8")]
GROWING = [
    (Case("", "fft", (2 * 10**6,), "complex128"), (2 * 10**7,)),
    (Case("", "rfft", (2**23,), "float32"), (10 * 2**23,)),
    (Case("", "fft2", (1600, 2000), "complex64"), (5120, 6250)),
    (Case("", "fftn", (128, 128, 128), "complex128"), (256, 256, 320)),
]


def calls_for(case: Case) -> dict[str, Call]:
    a = case.array()
    return {name: CONTESTANTS[name](case, a, 1) for name in ("fftmod", "numpy")}


def share_of_numpy(calls: dict[str, Call]) -> float:
    seconds = median_seconds(calls, ROUNDS)
    return seconds["fftmod"] / seconds["numpy"]


def first_call_share(case: Case) -> float:
    """Every call is on an empty cache, so it pays for its plan and for fresh memory."""
    calls = calls_for(case)
    planned = calls["fftmod"]

    def first_call() -> np.ndarray:
        fftmod.config.get_plan_cache().clear()
        return planned()

    return share_of_numpy(calls | {"fftmod": first_call})


def is_of_kind(n: int, kind: str) -> bool:
    if kind == "twice a prime":
        return n % 2 == 0 and is_of_kind(n // 2, "prime")
    if kind == "prime":
        return n > 1 and all(n % factor for factor in range(2, math.isqrt(n) + 1))
    return kind == "any" or 210**32 % n == 0


def lengths_of_kind(kind: str, low: int, high: int, count: int) -> list[int]:
    """The first of that kind from each of `count` starts that are spread over the range."""
    starts = np.linspace(low, high, count, endpoint=high - low < count).astype(int).tolist()
    found = {next((n for n in range(s, high + 1) if is_of_kind(n, kind)), 0) for s in starts}
    return sorted(found - {0})


def unplanned_share(name: str, real: str, lengths: list[int], cycled: bool) -> float:
    """Each length is used once: on an empty cache, or in a cycle too long for the cache."""
    cache = fftmod.config.get_plan_cache()
    dtype = real if name == "rfft" else np.result_type(real, 1j)
    data = np.random.default_rng(0).standard_normal(lengths[-1]).astype(dtype)
    inputs = [(data[: n // 2 + 1 if name == "irfft" else n], n) for n in lengths]

    def seconds(module: ModuleType) -> float:
        function = getattr(module, name)
        if module is fftmod and not cycled:
            cache.clear()
        start = time.perf_counter()
        for a, n in inputs:
            function(a, n)
        return time.perf_counter() - start

    size = cache.get_size()
    cache.set_size(min(size, len(lengths) // 2) if cycled else size)
    share = statistics.median(seconds(fftmod) / seconds(np.fft) for _ in range(ROUNDS))
    cache.set_size(size)
    return share


def print_unplanned_shares(cycled: bool) -> None:
    print(f"{'Cycled lengths' if cycled else 'First calls'}, as a share of NumPy's time:")
    print(" " * 32 + "".join(f"{name} {real}".rjust(10) for name, real in TRANSFORMS))
    for low, high, count in RANGES:
        for kind in KINDS:
            lengths = lengths_of_kind(kind, low, high, count)
            shares = (unplanned_share(name, real, lengths, cycled) for name, real in TRANSFORMS)
            print(f"{low} to {high}, {kind}".ljust(32) + "".join(f"{s:10.2f}" for s in shares))


def import_seconds() -> float:
    compileall.compile_dir(fftmod.__path__[0], quiet=1)  # as installing does
    script = "import numpy, time; t = time.time(); import fftmod; print(time.time() - t)"
    command = [sys.executable, "-c", script]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(2 * ROUNDS))


def growth(case: Case, larger: tuple[int, ...]) -> float:
    """The time for each n log n at the larger shape, over that at the smaller."""
    shapes = (case.shape, larger)
    function = getattr(fftmod, case.function)
    calls: dict[str, Call] = {str(s): partial(function, np.ones(s, case.dtype)) for s in shapes}
    seconds = median_seconds(calls, ROUNDS)
    small, large = (seconds[str(s)] / (math.prod(s) * math.log(math.prod(s))) for s in shapes)
    return large / small


def main() -> None:
    print(f"\n{LISTED[0]} takes {share_of_numpy(calls_for(LISTED[0])):.2f} of NumPy's time")
    cases = [*LISTED, *random_cases(50, 0), *SHORT]
    shares = {c: first_call_share(c) for c in cases if math.prod(c.shape) >= MIN_PLANNED_POINTS}
    mean = statistics.geometric_mean(shares.values())
    print(f"A first call takes {mean:.2f} of NumPy's time, over {len(shares)} cases. The worst:")
    for case in sorted(shares, key=shares.__getitem__, reverse=True)[:4]:
        print(f"- {shares[case]:.2f} on {case}")
    print_unplanned_shares(cycled=False)
    print_unplanned_shares(cycled=True)
    print(f"Importing adds {import_seconds() * 1e3:.0f} ms to importing NumPy")
    print("At ten times the size, time grows by this much more than n log n:")
    for case, larger in GROWING:
        print(f"- {growth(case, larger):.2f} from {case}")


if __name__ == "__main__":
    main()
