"""Each library's forward transform, planned beforehand, writing into a given array."""

import ctypes
import functools
import math
import sys
from collections.abc import Callable
from ctypes import byref, c_int, c_long, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case
from contestants import plan_fftw
from numpy.typing import NDArray

import fftmod
from fftmod import _core

Array = NDArray[Any]
Call = Callable[[], object]

# The values of MKL's DFTI_CONFIG_PARAM and DFTI_CONFIG_VALUE, and of one flag of IPP's.
NUMBER_OF_TRANSFORMS, CONJUGATE_EVEN_STORAGE, PLACEMENT = 7, 10, 11
INPUT_STRIDES, OUTPUT_STRIDES, INPUT_DISTANCE, OUTPUT_DISTANCE, THREAD_LIMIT = 12, 13, 14, 15, 27
COMPLEX, REAL, COMPLEX_COMPLEX, NOT_INPLACE = 32, 33, 39, 44
MKL_ENABLE_AVX2 = 2
IPP_FFT_NODIV_BY_ANY = 8


def aligned_empty(shape: tuple[int, ...], dtype: Any) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@functools.cache
def _library(name: str) -> ctypes.PyDLL:
    """Intel's packages install beside the interpreter. A PyDLL does not release the GIL."""
    return ctypes.PyDLL(str(max(Path(sys.prefix, "lib").glob(f"lib{name}.so.*"))))


@functools.cache
def _mkl_library() -> ctypes.PyDLL:
    mkl = _library("mkl_rt")
    if _core.isa_in_use() != "avx512":
        mkl.MKL_Enable_Instructions(MKL_ENABLE_AVX2)
    return mkl


def _check(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"a peer failed to plan, with status {status}")


def _longs(values: list[int]) -> Any:
    return (c_long * len(values))(*values)


def _fftmod(case: Case, a: Array, out: Array) -> Call:
    fftmod.config.set_options(backend="cpu", threads=1)
    return partial(fftmod.plan(case.function, a, **case.keywords), a, out)


def _fftw(case: Case, a: Array, out: Array) -> Call:
    return plan_fftw(case, a, out, threads=1).execute


def _mkl(case: Case, a: Array, out: Array) -> Call:
    mkl = _mkl_library()
    handle = c_void_p()
    lengths = [a.shape[axis] for axis in case.axes]
    create = f"DftiCreateDescriptor_{'s' if out.dtype == np.complex64 else 'd'}"
    domain = COMPLEX if a.dtype.kind == "c" else REAL
    if len(lengths) == 1:
        _check(getattr(mkl, f"{create}_1d")(byref(handle), domain, c_long(lengths[0])))
    else:
        rank = c_long(len(lengths))
        _check(getattr(mkl, f"{create}_md")(byref(handle), domain, rank, _longs(lengths)))

    settings: dict[int, Any] = {PLACEMENT: c_int(NOT_INPLACE), THREAD_LIMIT: c_long(1)}
    if domain == REAL:
        settings[CONJUGATE_EVEN_STORAGE] = c_int(COMPLEX_COMPLEX)
    batch = [axis for axis in range(a.ndim) if axis not in case.axes]
    for array, strides, distance in (
        (a, INPUT_STRIDES, INPUT_DISTANCE),
        (out, OUTPUT_STRIDES, OUTPUT_DISTANCE),
    ):
        steps = [stride // array.itemsize for stride in array.strides]
        settings[strides] = _longs([0, *(steps[axis] for axis in case.axes)])
        if batch:
            settings[NUMBER_OF_TRANSFORMS] = c_long(a.shape[batch[-1]])
            settings[distance] = c_long(steps[batch[-1]])
    for name, value in settings.items():
        _check(mkl.DftiSetValue(handle, name, value))
    _check(mkl.DftiCommitDescriptor(handle))

    # A descriptor has one batch dimension, so a middle axis takes a call for each outer index.
    calls = [
        partial(mkl.DftiComputeForward, handle, c_void_p(x.ctypes.data), c_void_p(y.ctypes.data))
        for x, y in (zip(a, out, strict=True) if len(batch) > 1 else [(a, out)])
    ]
    return calls[0] if len(calls) == 1 else lambda: [call() for call in calls]


def _ipp(case: Case, a: Array, out: Array) -> Call | None:
    if a.ndim > 1:
        return None
    _library("ippcore")
    variant = "k0" if _core.isa_in_use() == "avx512" else "l9"
    ipp = _library(f"ipps{variant}")
    bits = 4 * out.itemsize
    kind, layout, suffix = (
        ("C", "CToC", f"{bits}fc") if a.dtype.kind == "c" else ("R", "RToCCS", f"{bits}f")
    )
    options = (a.size, IPP_FFT_NODIV_BY_ANY, 0)
    sizes = [c_int(), c_int(), c_int()]
    _check(getattr(ipp, f"ippsDFTGetSize_{kind}_{suffix}")(*options, *map(byref, sizes)))
    # Each pointer keeps its array alive.
    spec, setup, work = (
        aligned_empty((size.value + 1,), np.uint8).ctypes.data_as(c_void_p) for size in sizes
    )
    _check(getattr(ipp, f"ippsDFTInit_{kind}_{suffix}")(*options, spec, setup))
    forward = getattr(ipp, f"ippsDFTFwd_{layout}_{suffix}")
    return partial(forward, c_void_p(a.ctypes.data), c_void_p(out.ctypes.data), spec, work)


# FFTW comes first, or it would bind to MKL's imitation of its functions.
PEERS = {"FFTW": _fftw, "MKL": _mkl, "IPP": _ipp}
CONTESTANTS = {"fftmod": _fftmod, **PEERS}
