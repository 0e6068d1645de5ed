"""One call on device arrays: the stream it runs on, and what must wait for it or outlive it.

The work is queued on the input's stream. That orders it after whatever computes the input, and
before whatever uses the result or reuses the input's memory. Nothing here waits for the GPU.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fftmod import _core
from fftmod._device_array import LEGACY_STREAM, DeviceArray
from fftmod._libraries import held, hold, library_of, release_finished

if TYPE_CHECKING:
    from fftmod._libraries import Dtype, Library, Sizes, View

_HOW_TO_COPY = (
    "to the host with .get() (CuPy, DeviceArray), .cpu() (PyTorch), numpy.asarray (JAX) "
    "or .copy_to_host() (Numba)"
)


class Marker:
    """The end of the work queued on a stream so far, or a later point if marking that fails."""

    __slots__ = ("gpu", "placed", "stream")

    def __init__(self, gpu: int, stream: int) -> None:
        self.gpu, self.stream = gpu, stream
        self.placed = self.place()

    def place(self) -> object:
        try:
            return _core.gpu_marker_place(self.gpu, self.stream)
        except (_core.CudaError, MemoryError):
            return None

    def passed(self) -> bool:
        self.placed = self.placed or self.place()
        return self.placed is not None and _core.gpu_marker_passed(self.placed)


class Exchange:
    """What _core_operands.c calls back while it works on the arrays that `borrow` gave it."""

    __slots__ = ("a", "gpu", "library", "out", "out_stream", "stream", "to_hold", "views")

    a: Any
    out: Any
    library: Library
    gpu: int
    stream: int
    out_stream: int
    views: tuple[View, View]  # keep the memory alive during the call
    to_hold: bool  # whether they must be kept beyond it, until the GPU is done

    def empty(self, shape: Sizes, strides: Sizes | None, dtype: Dtype) -> tuple[Any, int]:
        return self.library.empty(self.a, self.gpu, self.stream, shape, strides, dtype)

    def finish(self, result: Any) -> Any:
        """Gives what the caller is to receive. `result` is None if the call failed."""
        is_ours = type(result) is DeviceArray and result is not self.out and result is not self.a
        to_hold = True
        try:
            if self.out_stream != self.stream:
                _core.gpu_stream_wait(self.gpu, self.out_stream, self.stream)
            if is_ours and self.stream != LEGACY_STREAM:  # the caller's stream may not last
                _core.gpu_stream_wait(self.gpu, LEGACY_STREAM, self.stream)
                result._stream = LEGACY_STREAM
            to_hold = self.to_hold
        except BaseException:
            if is_ours:
                result._free()
            raise
        finally:
            if to_hold:
                hold(Marker(self.gpu, self.stream).passed, self.views)
        return self.library.adopt(result, self.a) if is_ours else result


def borrow(a: Any, out: Any, cpu_only: bool) -> tuple[Any, ...] | None:
    """Make a call's device arrays ready for use, or give None if its arrays are on the host."""
    library = out_library = library_of(a)
    on_device = library.is_on_device(a)
    if out is not None:
        out_library = library_of(out)
        if out_library.is_on_device(out) != on_device:
            there, here = ("the input", "out") if on_device else ("out", "the input")
            raise TypeError(
                f"{there} is a device array and {here} is not: copy one to the GPU with "
                f"fftmod.to_device, or the other {_HOW_TO_COPY}"
            )
    if not on_device:
        return None
    if cpu_only:
        raise TypeError(f'the back end is "cpu" and this array is on a GPU: copy it {_HOW_TO_COPY}')

    source = target = library.view(a, reading=True)
    gpu, stream = source.gpu, source.stream
    if out is not None:
        target = out_library.view(out, reading=False)
        if not target.writable:
            raise ValueError("output array is read-only, or is exported only as a copy")
        if gpu is None:
            gpu = target.gpu
        elif target.gpu not in (gpu, None):
            raise ValueError(
                f"the input is on GPU {gpu} and out is on GPU {target.gpu}: "
                "they must be on the same device"
            )
    gpu = gpu or 0

    capturing = _core.gpu_begin(gpu, stream)
    if held and not capturing:
        release_finished()
    if target.stream != stream:
        if capturing:
            raise _core.CudaError("during graph capture, the input and out must share a stream")
        _core.gpu_stream_wait(gpu, stream, target.stream)
    if out is not None:
        out_library.note_write(out)

    exchange = Exchange()
    exchange.a, exchange.out, exchange.library = a, out, library
    exchange.gpu, exchange.stream, exchange.out_stream = gpu, stream, target.stream
    exchange.views = source, target
    # A graph runs later and again, so keeping its arrays alive is up to whoever launches it.
    exchange.to_hold = not (capturing or (library.frees_in_order and out_library.frees_in_order))
    return exchange, gpu, stream, capturing, source.layout, target.layout, target.signs


_core.set_borrower(borrow)
