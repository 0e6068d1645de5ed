"""Race a wheel against the fftmod that this Python imports, on the race's cases and one thread."""

import argparse
import importlib
import statistics
import sys
from collections.abc import Iterable
from functools import partial
from tempfile import TemporaryDirectory
from types import ModuleType
from zipfile import ZipFile

import numpy as np
from cases import LISTED, Case, random_cases
from race import ALLOWED_EPS, median_seconds

import fftmod


def import_from(folder: str) -> ModuleType:
    """Import a second fftmod, with an extension, a plan cache and options of its own."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "fftmod"]:
        del sys.modules[name]
    sys.path.insert(0, folder)
    other = importlib.import_module("fftmod")
    assert other._core.__file__.startswith(folder)
    return other


def print_race(wheel: ModuleType, cases: Iterable[Case], rounds: int) -> None:
    builds = {"source": fftmod, "wheel": wheel}
    for build in builds.values():
        build.config.set_options(backend="cpu", threads=1)
    print("| Call | the wheel's time over the source build's |\n| --- | ---: |")
    ratios = []
    for case in cases:
        a = case.array()
        calls = {
            name: partial(getattr(build, case.function), a, **case.keywords)
            for name, build in builds.items()
        }
        expected = calls["source"]()
        allowed = ALLOWED_EPS * np.finfo(a.dtype).eps * np.linalg.norm(expected)
        if not np.linalg.norm(calls["wheel"]() - expected) <= allowed:
            raise SystemExit(f"the builds disagree on {case}")
        seconds = median_seconds(calls, rounds)
        ratios.append(seconds["wheel"] / seconds["source"])
        print(f"| {case} | {ratios[-1]:.2f} |", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", help="for this platform and Python")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--random", type=int, default=20, metavar="COUNT", help="beside the list")
    options = parser.parse_args()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, ZipFile(options.wheel) as wheel:
        wheel.extractall(folder)
        cases = [*LISTED, *random_cases(options.random, seed=0)]
        print_race(import_from(folder), cases, options.rounds)


if __name__ == "__main__":
    main()
