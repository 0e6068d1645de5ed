"""A drop-in for scipy.fft, and a backend for it.

Use it as `from fftmod import scipy_fft as fft`, or pass the module to `scipy.fft.set_backend` or
`scipy.fft.set_global_backend`. The 26 transforms are fftmod's; the other names are SciPy's own,
except that the shifts also take device arrays.
"""

from __future__ import annotations

import operator
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from fftmod._api.helpers import fftshift, ifftshift
from fftmod._api.transforms import BACKWARD, FORWARD
from fftmod._core import (
    C2C,
    C2R,
    R2C,
    R2R,
    R2R_ORTHOGONAL,
    R2R_SINE,
    R2R_TYPE_UNIT,
)
from fftmod._interop.libraries import is_on_device
from fftmod._interop.scipy_rules import along_axes, along_axis

# isort: split
# After scipy_rules, which says what to install if SciPy is missing.
from scipy.fft import (
    fftfreq,
    fht,
    fhtoffset,
    get_workers,
    ifht,
    next_fast_len,
    prev_fast_len,
    register_backend,
    rfftfreq,
    set_backend,
    set_global_backend,
    set_workers,
    skip_backend,
)

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import SupportsIndex, TypeAlias

    from numpy.typing import ArrayLike

    from fftmod._api.hints import Array, Norm

    Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "fht",
    "fhtoffset",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ifht",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "register_backend",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_backend",
    "set_global_backend",
    "set_workers",
    "skip_backend",
]

_TRANSFORMS: dict[str, Any] = {}


class _Transform:
    """A public function. There is a subclass for each of SciPy's signatures."""

    def __init__(self, name: str, kind: int, backward: bool) -> None:
        self.__name__ = self.__qualname__ = name
        self.__doc__ = f"`scipy.fft.{name}`, computed by fftmod. SciPy documents the parameters."
        self._kind = kind
        self._backward = backward
        _TRANSFORMS[name] = self

    def __repr__(self) -> str:
        return f"<function {__name__}.{self.__name__}>"

    def __reduce__(self) -> str:
        return self.__name__


class _Fourier(_Transform):
    def __call__(
        self,
        x: ArrayLike,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: SupportsIndex | None = None,
        *,
        plan: None = None,
    ) -> Array:
        return along_axis(self._kind, self._backward, x, n, axis, norm, overwrite_x, workers, plan)


class _Fourier2(_Transform):
    def __call__(
        self,
        x: ArrayLike,
        s: Integers = None,
        axes: Integers = (-2, -1),
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: SupportsIndex | None = None,
        *,
        plan: None = None,
    ) -> Array:
        return along_axes(self._kind, self._backward, x, s, axes, norm, overwrite_x, workers, plan)


class _FourierN(_Transform):
    def __call__(
        self,
        x: ArrayLike,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: SupportsIndex | None = None,
        *,
        plan: None = None,
    ) -> Array:
        return along_axes(self._kind, self._backward, x, s, axes, norm, overwrite_x, workers, plan)


class _Trig(_Transform):
    def _kind_of(self, type: SupportsIndex, norm: Norm, orthogonalize: bool | None) -> int:
        number = operator.index(type)
        if not 1 <= number <= 4:
            raise ValueError(f"the type of {self.__name__} must be 1, 2, 3 or 4, not {number}")
        if orthogonalize is None:
            orthogonalize = norm == "ortho"
        return self._kind | number * R2R_TYPE_UNIT | (R2R_ORTHOGONAL if orthogonalize else 0)


class _Trig1(_Trig):
    def __call__(
        self,
        x: ArrayLike,
        type: SupportsIndex = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: SupportsIndex | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        kind = self._kind_of(type, norm, orthogonalize)
        return along_axis(kind, self._backward, x, n, axis, norm, overwrite_x, workers)


class _TrigN(_Trig):
    def __call__(
        self,
        x: ArrayLike,
        type: SupportsIndex = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: SupportsIndex | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        kind = self._kind_of(type, norm, orthogonalize)
        return along_axes(kind, self._backward, x, s, axes, norm, overwrite_x, workers)


class _Dctn(_Trig):
    """SciPy makes `orthogonalize` keyword-only in this one."""

    def __call__(
        self,
        x: ArrayLike,
        type: SupportsIndex = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: SupportsIndex | None = None,
        *,
        orthogonalize: bool | None = None,
    ) -> Array:
        kind = self._kind_of(type, norm, orthogonalize)
        return along_axes(kind, self._backward, x, s, axes, norm, overwrite_x, workers)


fft = _Fourier("fft", C2C, FORWARD)
ifft = _Fourier("ifft", C2C, BACKWARD)
rfft = _Fourier("rfft", R2C, FORWARD)
irfft = _Fourier("irfft", C2R, BACKWARD)
hfft = _Fourier("hfft", C2R, FORWARD)
ihfft = _Fourier("ihfft", R2C, BACKWARD)

fft2 = _Fourier2("fft2", C2C, FORWARD)
ifft2 = _Fourier2("ifft2", C2C, BACKWARD)
rfft2 = _Fourier2("rfft2", R2C, FORWARD)
irfft2 = _Fourier2("irfft2", C2R, BACKWARD)
hfft2 = _Fourier2("hfft2", C2R, FORWARD)
ihfft2 = _Fourier2("ihfft2", R2C, BACKWARD)

fftn = _FourierN("fftn", C2C, FORWARD)
ifftn = _FourierN("ifftn", C2C, BACKWARD)
rfftn = _FourierN("rfftn", R2C, FORWARD)
irfftn = _FourierN("irfftn", C2R, BACKWARD)
hfftn = _FourierN("hfftn", C2R, FORWARD)
ihfftn = _FourierN("ihfftn", R2C, BACKWARD)

dct = _Trig1("dct", R2R, FORWARD)
idct = _Trig1("idct", R2R, BACKWARD)
dst = _Trig1("dst", R2R | R2R_SINE, FORWARD)
idst = _Trig1("idst", R2R | R2R_SINE, BACKWARD)

dctn = _Dctn("dctn", R2R, FORWARD)
idctn = _TrigN("idctn", R2R, BACKWARD)
dstn = _TrigN("dstn", R2R | R2R_SINE, FORWARD)
idstn = _TrigN("idstn", R2R | R2R_SINE, BACKWARD)

__ua_domain__ = "numpy.scipy.fft"

# In this mode SciPy answers a host array of another library with an array of that library.
_ARRAY_API = bool(os.environ.get("SCIPY_ARRAY_API"))


def _is_foreign(x: Any) -> bool:
    return not isinstance(x, np.ndarray | list | tuple) and not is_on_device(x)


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """Take a call from scipy.fft. None is declined: a global backend has nobody behind it."""
    transform = _TRANSFORMS.get(method.__name__)
    if transform is None or (_ARRAY_API and _is_foreign(args[0] if args else kwargs.get("x"))):
        with set_backend("scipy", only=True):
            return method(*args, **kwargs)
    return transform(*args, **kwargs)
