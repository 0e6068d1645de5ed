"""Time that the manual's example programs spend in transforms, with NumPy and with fftmod."""

import contextlib
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

import fftmod
from fftmod._api.transforms import TRANSFORMS

PROGRAMS = sorted((Path(__file__).parents[1] / "docs" / "examples").glob("*.py"))
ROUNDS = 5


def seconds_in_transforms(program: Path, library: ModuleType) -> float:
    spent = []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = function(*arguments)
            spent.append(time.perf_counter() - start)
            return result

        return call

    functions = vars(library) | {name: timed(getattr(library, name)) for name in TRANSFORMS}
    source = program.read_text("utf-8").replace("import fftmod as fft", "")
    fftmod.config.get_plan_cache().clear()  # each run pays for its plans and its pages
    with contextlib.redirect_stdout(None):
        exec(source, {"fft": SimpleNamespace(**functions)})
    return sum(spent)


def main() -> None:
    print(f"\nMilliseconds in transforms, with {fftmod.config.get_options()}\n")
    print("| Program | numpy | fftmod | share |\n| --- | ---: | ---: | ---: |")
    for program in PROGRAMS:
        rounds = [
            [seconds_in_transforms(program, library) for library in (np.fft, fftmod)]
            for _ in range(ROUNDS)
        ]
        theirs, ours = (1e3 * statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"| {program.stem} | {theirs:.0f} | {ours:.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
