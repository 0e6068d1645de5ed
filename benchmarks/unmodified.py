"""Whole jobs under `python -m fftmod run`, against the same jobs under plain Python.

A job's first run is timed from the launch of its process, so it includes start-up. Both processes
then stay alive and take turns, so that drift affects them alike. Their answers must agree.
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from jobs import JOBS

ROUNDS = 5
# Relative L2 difference, by the precision of a job's input. A job chains many steps.
ALLOWED = {32: 1e-5, 64: 1e-12}


def serve(name: str, source: str, destination: str) -> None:
    """The unmodified program: run the job for each line of stdin, then save its last answers."""
    data, answers = np.load(source), []
    for _ in sys.stdin:
        with contextlib.redirect_stdout(sys.stderr):
            answers = JOBS[name].run(data)
        print(flush=True)
    np.savez(destination, *answers)


def seconds_to_run(process: subprocess.Popen) -> float:
    start = time.perf_counter()
    print(file=process.stdin, flush=True)
    if not process.stdout.readline():
        raise SystemExit(f"this failed: {' '.join(map(str, process.args))}")
    return time.perf_counter() - start


def server(launcher: list[str], *arguments: str | Path) -> subprocess.Popen:
    command = [sys.executable, *launcher, __file__, "--serve", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def worst_difference(ours: Path, theirs: Path) -> float:
    with np.load(ours) as got, np.load(theirs) as expected:
        norm = np.linalg.norm
        return np.max([norm(got[key] - value) / norm(value) for key, value in expected.items()])


def race(name: str, folder: Path) -> None:
    source, ours, theirs = folder / "input.npy", folder / "ours.npz", folder / "theirs.npz"
    data = JOBS[name].make_input()
    np.save(source, data)
    # fftmod goes first, so that it is the one to pay for any cold cache.
    with server(["-m", "fftmod", "run"], name, source, ours) as patched:
        patched_first = seconds_to_run(patched)
        with server([], name, source, theirs) as plain:
            plain_first = seconds_to_run(plain)
            rounds = [(seconds_to_run(plain), seconds_to_run(patched)) for _ in range(ROUNDS)]
    difference = worst_difference(ours, theirs)
    if not difference < ALLOWED[np.finfo(data.dtype).bits]:
        raise SystemExit(f"the answers of {name} differ by {difference:.1e}")
    plain_later, patched_later = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"| {JOBS[name].library} | `{name}` | {plain_later:.2f} | {patched_later:.2f} "
        f"| {statistics.median(a / b for a, b in rounds):.1f} "
        f"| {plain_first:.1f} | {patched_first:.1f} | {difference:.0e} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default all")
    parser.add_argument("--serve", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        return serve(*arguments.serve)
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    print("\nSeconds for a whole job\n")
    print(
        "| Library | Job | `python` | `run` | Speed-up "
        "| `python`, with start-up | `run`, with start-up | Difference |"
    )
    print("| --- | --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.jobs or JOBS:
            race(name, Path(folder))


if __name__ == "__main__":
    main()
