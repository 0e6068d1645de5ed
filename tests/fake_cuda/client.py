"""cuFFT and NVRTC as any program would call them, for the tests of the double itself."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p

from . import control

C2C, R2C, C2R, Z2Z, D2Z, Z2D = 0x29, 0x2A, 0x2C, 0x69, 0x6A, 0x6C
FORWARD, INVERSE = -1, 1

Layout = tuple[Sequence[int] | None, int, int]  # embed, stride, distance
PACKED: Layout = (None, 1, 1)


def _sizes(values: Sequence[int] | None) -> ctypes.Array[c_int64] | None:
    return None if values is None else (c_int64 * len(values))(*values)


class Plan:
    """A handle with automatic allocation off."""

    def __init__(self) -> None:
        self.handle = control.create("cufftCreate")
        self.work_bytes = 0
        control.call("cufftSetAutoAllocation", self.handle, 0)

    def make(
        self,
        n: Sequence[int],
        kind: int = Z2Z,
        batch: int = 1,
        source: Layout = PACKED,
        target: Layout = PACKED,
    ) -> "Plan":
        size = c_size_t()
        layouts = [_sizes(source[0]), *source[1:], _sizes(target[0]), *target[1:]]
        control.call(
            "cufftMakePlanMany64",
            self.handle,
            len(n),
            _sizes(n),
            *layouts,
            kind,
            batch,
            byref(size),
        )
        self.work_bytes = size.value
        return self

    def prepare(self, stream: int = control.LEGACY_STREAM, work_area: int | None = None) -> "Plan":
        """Set the stream and the work area, by default a new allocation."""
        if work_area is None:
            work_area = control.allocate(max(self.work_bytes, 1))
        control.call("cufftSetStream", self.handle, stream)
        control.call("cufftSetWorkArea", self.handle, work_area)
        return self

    def execute(self, source: int, target: int, direction: int = FORWARD) -> None:
        control.call("cufftXtExec", self.handle, source, target, direction)

    def destroy(self) -> None:
        control.call("cufftDestroy", self.handle)


def compile_source(source: str, target: str = "sm_90") -> bytes:
    """Return a CUBIN, or PTX for a compute_ target."""
    program = c_void_p(
        control.create("nvrtcCreateProgram", source.encode(), b"k.cu", 0, None, None)
    )
    options = (c_char_p * 1)(f"--gpu-architecture={target}".encode())
    control.call("nvrtcCompileProgram", program, 1, options)
    getter = "nvrtcGetCUBIN" if target.startswith("sm_") else "nvrtcGetPTX"
    size = c_size_t()
    control.call(f"{getter}Size", program, byref(size))
    image = ctypes.create_string_buffer(size.value)
    control.call(getter, program, image)
    control.call("nvrtcDestroyProgram", byref(program))
    return image.raw


def launch(
    function: int,
    fields: Sequence[int],
    grid: Sequence[int] = (2, 1, 1),
    block: Sequence[int] = (3, 1, 1),
    stream: int = control.LEGACY_STREAM,
) -> None:
    """Launch a kernel whose parameter is a struct of 64-bit fields."""
    parameter = (c_int64 * len(fields))(*fields)
    pointers = (c_void_p * 1)(ctypes.addressof(parameter))
    control.call("cuLaunchKernel", function, *grid, *block, 0, stream, pointers, None)
