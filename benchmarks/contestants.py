"""Each library's best way to answer a case from Python, with a fresh result on every call."""

import os
import platform
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case
from numpy.typing import NDArray

import fftmod

Call = Callable[[], NDArray[Any]]

# Or MKL's threads would spin for 200 ms on the cores that the next contestant needs.
os.environ.setdefault("KMP_BLOCKTIME", "1")

FFTW_THREADED_POINTS = 32768  # below this FFTW's threads only slow it down
# FFTW may plan one case for minutes, so that can be limited, and what it learns is kept.
FFTW_SECONDS = float(os.environ["FFTW_SECONDS"]) if os.environ.get("FFTW_SECONDS") else None
WISDOM = Path(__file__).parents[1] / "build" / "fftw-wisdom"


def _like_numpy(module: Any, case: Case, a: NDArray[Any], **keywords: Any) -> Call:
    return partial(getattr(module, case.function), a, **case.keywords, **keywords)


def _fftmod(case: Case, a: NDArray[Any], threads: int) -> Call:
    fftmod.config.set_options(backend="cpu", threads=threads)
    return _like_numpy(fftmod, case, a)


def _numpy(case: Case, a: NDArray[Any], threads: int) -> Call:
    return _like_numpy(np.fft, case, a)


def _scipy(case: Case, a: NDArray[Any], threads: int) -> Call:
    import scipy.fft

    return _like_numpy(scipy.fft, case, a, workers=threads)


def _ducc0(case: Case, a: NDArray[Any], threads: int) -> Call:
    from ducc0 import fft

    inverse = case.function.startswith("i")
    keywords = {
        "axes": case.axes,
        "forward": not inverse,
        "inorm": 2 * inverse,
        "nthreads": threads,
    }
    if case.function.startswith("irfft"):
        return partial(fft.c2r, a, lastsize=2 * a.shape[case.axes[-1]] - 2, **keywords)
    return partial(fft.r2c if case.function.startswith("r") else fft.c2c, a, **keywords)


def _mkl(case: Case, a: NDArray[Any], threads: int) -> Call:
    import_module("pyfftw")  # first, or it would bind to MKL's imitation of FFTW's functions
    import mkl
    import mkl_fft

    mkl.set_num_threads(threads)
    return _like_numpy(mkl_fft, case, a)


def plan_fftw(case: Case, a: NDArray[Any], out: NDArray[Any], threads: int) -> Any:
    import pyfftw

    if WISDOM.exists():
        pyfftw.import_wisdom(WISDOM.read_bytes().split(b"\0"))
    before = a.copy()
    plan = pyfftw.FFTW(
        a,
        out,
        axes=case.axes,
        direction="FFTW_BACKWARD" if case.function.startswith("i") else "FFTW_FORWARD",
        flags=["FFTW_MEASURE"],
        planning_timelimit=FFTW_SECONDS,
        threads=threads if a.size > FFTW_THREADED_POINTS else 1,
    )
    assert plan.simd_aligned
    a[...] = before  # planning overwrites it
    WISDOM.parent.mkdir(exist_ok=True)
    WISDOM.write_bytes(b"\0".join(pyfftw.export_wisdom()))
    return plan


def _fftw(case: Case, a: NDArray[Any], threads: int) -> Call:
    """What pyfftw.builders makes, but it would copy NumPy's arrays or deny FFTW its vectors."""
    destroys_input = case.function.startswith("irfft") and not case.one_axis
    work = a.copy() if destroys_input else a
    like = getattr(fftmod, case.function)(a, **case.keywords)
    empty = partial(np.empty, like.shape, like.dtype)
    plan = plan_fftw(case, work, empty(), threads)

    def call() -> NDArray[Any]:
        if destroys_input:
            work[...] = a
        return plan(None, empty())

    return call


PEERS = {"numpy": _numpy, "scipy": _scipy, "ducc0": _ducc0, "MKL": _mkl, "FFTW": _fftw}
if platform.machine() != "x86_64":
    del PEERS["MKL"]
CONTESTANTS: dict[str, Callable[[Case, NDArray[Any], int], Call]] = {"fftmod": _fftmod, **PEERS}
