from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

# (index of the back end's name, threads, a bit per device); None leaves an option unset.
_Settings: TypeAlias = tuple[int | None, int | None, int | None]

C2C: int
R2C: int
C2R: int
R2R: int
R2R_TYPE_UNIT: int
R2R_SINE: int
R2R_ORTHOGONAL: int
SCIPY_RESULT: int
MAX_THREADS: int
ISA_NAMES: tuple[str, ...]
local_options: ContextVar[_Settings]

class CudaError(RuntimeError): ...

class Function:
    """Calls `dispatch` if an argument might override __array_function__, else `implementation`."""

    def __new__(
        cls, implementation: Callable[..., Any], dispatch: Callable[..., Any], exempt: set[type]
    ) -> Function: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

class Plan:
    """Blank until it is passed as `out` to transform_axis or transform_axes."""

    @property
    def backend(self) -> str: ...
    def __call__(self, a: Any, out: Any = None) -> Any: ...
    def _adjoint(self, g: Any) -> Any: ...
    def _operand(self) -> str: ...
    def _reason(self) -> str: ...
    def _steps(self) -> str: ...

def transform_axis(
    kind: int,
    backward: bool,
    a: ArrayLike,
    n: SupportsIndex | None,
    axis: SupportsIndex,
    norm: str | None,
    out: NDArray[Any] | None,
    /,
) -> NDArray[Any]:
    """Any of the six transforms over one axis."""

def transform_axes(
    kind: int,
    backward: bool,
    a: ArrayLike,
    s: tuple[SupportsIndex | None, ...] | None,
    axes: Iterable[SupportsIndex] | None,
    norm: str | None,
    out: NDArray[Any] | None,
    /,
) -> NDArray[Any]:
    """Any of the transforms over several axes; `axes=None` is all of them."""

def filter(
    a: ArrayLike,
    response: ArrayLike,
    s: tuple[SupportsIndex | None, ...] | None,
    axes: Iterable[SupportsIndex] | None,
    out: NDArray[Any] | None,
    /,
) -> NDArray[Any]:
    """`spectral_filter`, with as many axes as lengths."""

def filter_cropped(
    a: NDArray[Any],
    response: NDArray[Any],
    s: tuple[int, ...],
    axes: tuple[int, ...],
    out: NDArray[Any],
    /,
) -> NDArray[Any]:
    """As much of the start of `filter`'s result as `out` holds. It is complex if `out` is."""

def empty(shape: Iterable[int], dtype: np.dtype[Any], /) -> NDArray[Any]:
    """As `numpy.empty`, in the memory that is kept between calls."""

def shift_on_device(x: Any, axes: tuple[Any, ...] | None, sign: int, /) -> NDArray[Any]:
    """`fftshift` of a device array, or `ifftshift` for a negative sign."""

def set_borrower(borrow: Callable[..., tuple[Any, ...] | None], /) -> None:
    """Name the function that is asked about each array that may be on a device."""

def gpu_of_address(address: int, /) -> int:
    """Start CUDA, and find the GPU that holds an address. ValueError if none does."""

def gpu_begin(gpu: int, stream: int, /) -> bool:
    """Start CUDA and open the GPU, as the rest need. Says whether the stream is being captured."""

def gpu_allocate(gpu: int, stream: int, size: int, /) -> int: ...
def gpu_free(gpu: int, stream: int, address: int, /) -> None: ...
def gpu_transfer(gpu: int, stream: int, address: int, host: NDArray[Any], upload: bool, /) -> None:
    """Copy a dense array's bytes up or down, and wait."""

def gpu_stream_wait(gpu: int, waiting: int, awaited: int, /) -> None: ...
def gpu_marker_place(gpu: int, stream: int, /) -> object: ...
def gpu_marker_passed(marker: object, /) -> bool: ...
def dlpack_consume(
    capsule: object, /
) -> tuple[object, int, tuple[int, ...], tuple[int, ...] | None, tuple[int, int, int], int]:
    """(an owner that calls the deleter, address, shape, strides in bytes, type, flags)."""

def dlpack_produce(
    owner: object,
    gpu: int,
    address: int,
    sizes: tuple[int, ...],
    code: tuple[int, int, int],
    versioned: bool,
    /,
) -> object:
    """A capsule that keeps `owner` alive. `sizes` is the shape, then the strides in elements."""

def set_process_options(settings: _Settings, /) -> None:
    """Change those of the process's options that are not None."""

def process_options() -> _Settings: ...
def last_backend() -> str | None:
    """The back end that computed this thread's latest result."""

def cache_statistics() -> dict[str, int]:
    """count, count_limit, bytes, byte_limit, hits and misses, read at one instant."""

def limit_cache_count(limit: SupportsIndex, /) -> None: ...
def limit_cache_bytes(limit: SupportsIndex, /) -> None: ...
def clear_cache() -> None:
    """Drop all plans and kept scratch memory, and zero the counters."""

def describe_cache() -> str:
    """The steps of each cached plan, the most recently used first."""

def cuda_report() -> str:
    """Start CUDA, and say what was found or why there is no usable GPU."""

def cuda_start_was_tried() -> bool: ...
def isa_supported() -> str: ...
def isa_in_use() -> str: ...
def cap_isa(name: str, /) -> None:
    """Cap the CPU engine's instruction set, and clear the cache so that the cap takes effect."""
