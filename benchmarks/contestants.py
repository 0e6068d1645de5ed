"""Each library's best way to answer a case from Python, with a fresh result on every call."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from cases import Case
from numpy.typing import NDArray

import fftmod

Call = Callable[[], NDArray[Any]]

# Or MKL's threads would spin for 200 ms on the cores that the next contestant needs.
os.environ.setdefault("KMP_BLOCKTIME", "1")

FFTW_THREADED_POINTS = 32768  # below this FFTW's threads only slow it down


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
    import mkl
    import mkl_fft

    mkl.set_num_threads(threads)
    return _like_numpy(mkl_fft, case, a)


def _fftw(case: Case, a: NDArray[Any], threads: int) -> Call:
    import pyfftw.builders

    destroys_input = case.function.startswith("irfft") and not case.one_axis
    work = a.copy() if destroys_input else a
    before = a.copy()
    plan = getattr(pyfftw.builders, case.function)(
        work,
        **case.keywords,
        planner_effort="FFTW_MEASURE",
        threads=threads if a.size > FFTW_THREADED_POINTS else 1,
        auto_align_input=False,
        avoid_copy=True,
    )
    a[...] = before  # planning overwrites it
    shape, dtype = plan.output_shape, plan.output_dtype
    aligned_enough = plan.output_alignment <= 16
    empty = partial(np.empty if aligned_enough else pyfftw.empty_aligned, shape, dtype)

    def call() -> NDArray[Any]:
        if destroys_input:
            work[...] = a
        return plan(None, empty())

    return call


PEERS = {"numpy": _numpy, "scipy": _scipy, "ducc0": _ducc0, "MKL": _mkl, "FFTW": _fftw}
CONTESTANTS: dict[str, Callable[[Case, NDArray[Any], int], Call]] = {"fftmod": _fftmod, **PEERS}
