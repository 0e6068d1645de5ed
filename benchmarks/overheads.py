"""What fftmod costs around its arithmetic: a small call, a first call, the import, and growth."""

import compileall
import math
import statistics
import subprocess
import sys
from functools import partial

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
    print(f"Importing adds {import_seconds() * 1e3:.0f} ms to importing NumPy")
    print("At ten times the size, time grows by this much more than n log n:")
    for case, larger in GROWING:
        print(f"- {growth(case, larger):.2f} from {case}")


if __name__ == "__main__":
    main()
