"""One call on device arrays: the stream it runs on, and what must wait for it or outlive it.

The work is queued on the input's stream. That orders it after whatever computes the input, and
before whatever uses the result or reuses the input's memory. Nothing here waits for the GPU.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from fftmod import _core
from fftmod._interop.device_array import LEGACY_STREAM, DeviceArray
from fftmod._interop.libraries import held, hold, library_of, release_finished

if TYPE_CHECKING:
    from fftmod._interop.libraries import Dtype, Library, Sizes, View

_HOW_TO_COPY = (
    "to the host with .get() (CuPy, DeviceArray), .cpu() (PyTorch), numpy.asarray (JAX) "
    "or .copy_to_host() (Numba)"
)


class Event:
    """The end of the work queued on a stream so far, or a later point if recording that fails."""

    __slots__ = ("gpu", "recorded", "stream")

    def __init__(self, gpu: int, stream: int) -> None:
        self.gpu, self.stream = gpu, stream
        self.recorded = self.record()

    def record(self) -> object:
        try:
            return _core.gpu_record_event(self.gpu, self.stream)
        except (_core.CudaError, MemoryError):
            return None

    def is_complete(self) -> bool:
        self.recorded = self.recorded or self.record()
        return self.recorded is not None and _core.gpu_event_is_complete(self.recorded)


class Exchange:
    """A call's device arrays, ready for use. binding/operands.c reads it and calls it back."""

    __slots__ = (
        "a",
        "capturing",
        "gpu",
        "library",
        "multipliers",
        "other_streams",
        "out",
        "source",
        "stream",
        "target",
        "to_hold",
    )

    a: Any
    out: Any
    library: Library
    gpu: int
    stream: int
    capturing: bool  # whether the stream is being captured into a graph
    other_streams: set[int]  # those of `out` and the multipliers, where they differ from `stream`
    # The views keep the memory alive during the call. Without `out`, `target` is `source`.
    source: View
    target: View
    multipliers: dict[str, View]
    to_hold: bool  # whether they must be kept beyond it, until the GPU is done

    def empty(self, shape: Sizes, strides: Sizes | None, dtype: Dtype) -> Any:
        return self.library.empty(self.a, self.gpu, self.stream, shape, strides, dtype)

    def address_of(self, array: Any) -> int:
        return self.library.address_of(array)

    def finish(self, result: Any) -> Any:
        """Gives what the caller is to receive. `result` is None if the call failed."""
        is_ours = type(result) is DeviceArray and result is not self.out and result is not self.a
        to_hold = True
        try:
            for other in self.other_streams:
                _core.gpu_stream_wait(self.gpu, other, self.stream)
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
                hold(
                    Event(self.gpu, self.stream).is_complete,
                    (self.source, self.target, self.multipliers),
                )
        return self.library.adopt(result, self.a) if is_ours else result


def _library_beside(on_device: bool, array: Any, name: str) -> Library:
    """The library of an array that must be on the same side as the input."""
    library = library_of(array)
    if library.is_on_device(array) != on_device:
        there, here = ("the input", name) if on_device else (name, "the input")
        raise TypeError(
            f"{there} is a device array and {here} is not: copy one to the GPU with "
            f"fftmod.to_device, or the other {_HOW_TO_COPY}"
        )
    return library


def _common_gpu(gpu: int | None, view: View, name: str) -> int | None:
    if gpu is not None and view.gpu not in (gpu, None):
        raise ValueError(
            f"the input is on GPU {gpu} and {name} is on GPU {view.gpu}: "
            "they must be on the same device"
        )
    return view.gpu if gpu is None else gpu


def borrow(a: Any, out: Any, multipliers: dict[str, Any], cpu_only: bool) -> Exchange | None:
    """Make a call's device arrays ready for use, or give None if its arrays are on the host.

    Each multiplier is under the name that messages give it.
    """
    library = out_library = library_of(a)
    on_device = library.is_on_device(a)
    if out is not None:
        out_library = _library_beside(on_device, out, "out")
    for name, multiplier in multipliers.items():
        _library_beside(on_device, multiplier, f"the {name}")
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
        gpu = _common_gpu(gpu, target, "out")
    views = {}
    frees_in_order = library.frees_in_order and out_library.frees_in_order
    for name, multiplier in multipliers.items():
        its_library = library_of(multiplier)
        views[name] = its_library.view(multiplier, reading=True)
        gpu = _common_gpu(gpu, views[name], f"the {name}")
        frees_in_order &= its_library.frees_in_order
    gpu = gpu or 0

    capturing = _core.gpu_begin(gpu, stream)
    if held and not capturing:
        release_finished()
    other_streams = {view.stream for view in (target, *views.values())} - {stream}
    if other_streams and capturing:
        raise _core.CudaError("during graph capture, a call's arrays must share a stream")
    for other in other_streams:
        _core.gpu_stream_wait(gpu, stream, other)
    if out is not None:
        out_library.note_write(out)

    exchange = Exchange()
    exchange.a, exchange.out, exchange.library = a, out, library
    exchange.gpu, exchange.stream, exchange.other_streams = gpu, stream, other_streams
    exchange.source, exchange.target, exchange.multipliers = source, target, views
    exchange.capturing = capturing
    # A graph runs later and again, so keeping its arrays alive is up to whoever launches it.
    exchange.to_hold = not (capturing or frees_in_order)
    return exchange
