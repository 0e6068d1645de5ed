"""Race fftmod against VkFFT and clFFT on arrays that are on an OpenCL device.

PYOPENCL_CTX chooses the device. VkFFT comes from `VKFFT_BACKEND=opencl pip install pyvkfft`, and
clFFT from the system (libclfft2 in Debian). The drivers' kernel caches are turned off, so that the
first call on each length includes compiling it.
"""

import argparse
import atexit
import ctypes
import math
import os
import time
from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np
import pyopencl as cl
import pyopencl.array
from cases import Case
from race import ALLOWED_EPS, median_seconds

import fftmod

NO_KERNEL_CACHES = {
    "POCL_KERNEL_CACHE": "0",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "CUDA_CACHE_DISABLE": "1",
    "NEO_CACHE_PERSISTENT": "0",
}
FIRST_CALL_TARGET = 0.5  # of VkFFT's time

# Each has a length of its own, so that none finds its kernels compiled.
START_UP = Case("start-up", "fft", (4, 32), "complex64")
CASES = (
    Case("batch", "fft", (1024, 1024), "complex64"),
    Case("batch", "fft", (1024, 1000), "complex64"),
    Case("real", "rfft", (256, 4096), "float32"),
    Case("n-d", "fft2", (256, 256), "complex64"),
    Case("prime", "fft", (256, 1009), "complex64"),
    Case("batch", "fft", (128, 4096), "complex64", axis=0),
    Case("batch", "fft", (512, 729), "complex128"),
    Case("long", "fft", (2**20,), "complex64"),
)

Array = pyopencl.array.Array
Enqueue = Callable[[], object]
Times = dict[str, float]


class UnsupportedError(Exception):
    """A peer does not take the case."""


def with_fftmod(case: Case, a: Array, out: Array) -> Enqueue:
    return partial(getattr(fftmod, case.function), a, out=out, **case.keywords)


def with_vkfft(case: Case, a: Array, out: Array) -> Enqueue:
    from pyvkfft.opencl import VkFFTApp

    real = a.dtype.kind == "f"
    app = VkFFTApp(a.shape, a.dtype.type, a.queue, inplace=False, r2c=real, axes=list(case.axes))
    return partial(app.fft, a, out)


@cache
def clfft_library() -> ctypes.CDLL:
    library = ctypes.CDLL("libclFFT.so.2")
    library.clfftSetup(None)
    atexit.register(library.clfftTeardown)
    return library


def clfft(function: str, *arguments: object) -> None:
    if status := getattr(clfft_library(), f"clfft{function}")(*arguments):
        raise UnsupportedError(f"clfft{function} gave status {status}")


def with_clfft(case: Case, a: Array, out: Array) -> Enqueue:
    forward, out_of_place, complex_layout, half_layout, real_layout = -1, 2, 1, 3, 5  # of clFFT.h
    size, handle = ctypes.c_size_t, ctypes.c_void_p
    axes = case.axes[::-1]
    batch = [axis for axis in range(a.ndim) if axis not in axes]  # one at most
    lengths = (size * len(axes))(*(a.shape[axis] for axis in axes))
    plan, queue = size(), ctypes.pointer(handle(a.queue.int_ptr))
    clfft("CreateDefaultPlan", ctypes.byref(plan), handle(a.context.int_ptr), len(axes), lengths)
    clfft("SetPlanPrecision", plan, 1 if out.dtype == np.complex64 else 2)
    layouts = (real_layout, half_layout) if a.dtype.kind == "f" else (complex_layout,) * 2
    clfft("SetLayout", plan, *layouts)
    clfft("SetResultLocation", plan, out_of_place)
    clfft("SetPlanBatchSize", plan, size(math.prod(a.shape[axis] for axis in batch)))
    distances = []
    for side, array in (("In", a), ("Out", out)):
        steps = [stride // array.dtype.itemsize for stride in array.strides]
        strides = (size * len(axes))(*(steps[axis] for axis in axes))
        clfft(f"SetPlan{side}Stride", plan, len(axes), strides)
        distances.append(size(steps[batch[0]] if batch else array.size))
    clfft("SetPlanDistance", plan, *distances)
    clfft("BakePlan", plan, 1, queue, None, None)
    buffers = [ctypes.pointer(handle(array.data.int_ptr)) for array in (a, out)]
    return partial(
        clfft, "EnqueueTransform", plan, forward, 1, queue, 0, None, None, *buffers, None
    )


CONTESTANTS = {"fftmod": with_fftmod, "VkFFT": with_vkfft, "clFFT": with_clfft}


def finished(enqueue: Enqueue, queue: cl.CommandQueue) -> None:
    enqueue()
    queue.finish()


def race(case: Case, names: list[str], queue: cl.CommandQueue, rounds: int) -> tuple[Times, Times]:
    """Seconds for the first call, planning included, and for later ones, of those who are right."""
    host = case.array()
    wide = host.astype(np.promote_types(host.dtype, np.float64))
    expected = getattr(np.fft, case.function)(wide, **case.keywords)
    allowed = ALLOWED_EPS * np.finfo(host.dtype).eps * np.linalg.norm(expected)
    unwritten = np.full(expected.shape, np.nan, np.promote_types(host.dtype, np.complex64))
    a, out = (pyopencl.array.to_device(queue, each) for each in (host, unwritten))
    first, calls = {}, {}
    for name in names:
        out.set(unwritten)
        start = time.perf_counter()
        try:
            call = partial(finished, CONTESTANTS[name](case, a, out), queue)
            call()
        except UnsupportedError:
            continue
        seconds = time.perf_counter() - start
        if not np.array_equal(a.get(), host):
            raise SystemExit(f"{name} changed the input of {case}")
        if np.linalg.norm(out.get() - expected) <= allowed:
            first[name], calls[name] = seconds, call
        elif name == "fftmod":
            raise SystemExit(f"fftmod is wrong on {case}")
    return first, median_seconds(calls, rounds)


def cells(seconds: Mapping[str, float], names: list[str], unit: float) -> str:
    return " | ".join(f"{seconds[name] / unit:.2f}" if name in seconds else "-" for name in names)


def warm_the_compiler(context: cl.Context, queue: cl.CommandQueue) -> None:
    """So that whoever comes first does not pay for loading it."""
    cl.Program(context, "__kernel void nothing(void) {}").build().nothing(queue, (1,), None).wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = list(CONTESTANTS)[1:]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    parser.add_argument("--cases", nargs="+", type=int, choices=range(len(CASES)), help="indices")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    names = ["fftmod", *options.peers]

    os.environ.update(NO_KERNEL_CACHES)
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    warm_the_compiler(context, queue)
    print(f"{queue.device.name}; {queue.device.platform.version}")
    print("A dash is a peer that refuses the case, or answers it wrongly.\n")
    columns = [f"{name}, ms" for name in names] + [f"{name}, first, s" for name in names]
    print(f"| Call | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")
    shares = []
    for case in (START_UP, *(CASES[i] for i in options.cases or range(len(CASES)))):
        if case.dtype == "complex128" and not queue.device.double_fp_config:
            continue
        first, later = race(case, names, queue, options.rounds)
        label = f"{case}, with start-up" if case is START_UP else case
        print(f"| {label} | {cells(later, names, 1e-3)} | {cells(first, names, 1)} |", flush=True)
        if case is not START_UP and "VkFFT" in first:
            shares.append(first["fftmod"] / first["VkFFT"])
    if shares:
        print(
            f"\nA first call takes {min(shares):.2f} to {max(shares):.2f} of VkFFT's time. "
            f"The target, {FIRST_CALL_TARGET}, is met on "
            f"{sum(share <= FIRST_CALL_TARGET for share in shares)} of {len(shares)}."
        )


if __name__ == "__main__":
    main()
