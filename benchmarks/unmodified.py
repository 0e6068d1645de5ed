"""scipy.signal.welch under `python -m fftmod run`, against the same program under plain Python.

Both processes stay alive and take turns, so that drift affects them alike.
"""

import statistics
import subprocess
import sys
import time

import numpy as np

RATE = 48_000
# (channels, seconds of signal, samples to a segment)
CASES = ((1, 10, 1024), (8, 5, 4096), (1, 30, RATE))
ROUNDS = 7


def serve() -> None:
    """The unmodified program: for each case named on stdin, print the seconds and the power."""
    from scipy.signal import welch

    rng = np.random.default_rng(0)
    signals = [
        np.sin(2 * np.pi * 440 / RATE * np.arange(seconds * RATE))
        + rng.standard_normal((channels, seconds * RATE))
        for channels, seconds, _ in CASES
    ]
    for case in map(int, sys.stdin):
        start = time.perf_counter()
        _, density = welch(signals[case], RATE, nperseg=CASES[case][2])
        print(time.perf_counter() - start, density.sum(), flush=True)


def ask(process: subprocess.Popen, case: int) -> list[float]:
    print(case, file=process.stdin, flush=True)
    return [float(word) for word in process.stdout.readline().split()]


def main() -> None:
    def start(*launcher: str) -> subprocess.Popen:
        command = [sys.executable, *launcher, __file__, "serve"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    print("\nMilliseconds in scipy.signal.welch, on a tone in noise at 48 kHz\n")
    print("| Signal | nperseg | python | fftmod run | speed-up |\n| --- |" + " ---: |" * 4)
    with start() as plain, start("-m", "fftmod", "run") as patched:
        for case, (channels, seconds, segment) in enumerate(CASES):
            np.testing.assert_allclose(ask(patched, case)[1], ask(plain, case)[1], rtol=1e-12)
            rounds = [(ask(plain, case)[0], ask(patched, case)[0]) for _ in range(ROUNDS)]
            theirs, ours = (1e3 * statistics.median(times) for times in zip(*rounds, strict=True))
            ratio = statistics.median(a / b for a, b in rounds)
            figures = f"{theirs:.1f} | {ours:.1f} | {ratio:.2f}"
            print(f"| {channels} x {seconds} s | {segment} | {figures} |")


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["serve"] else main()
