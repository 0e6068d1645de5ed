"""Explicit plans."""

from __future__ import annotations

import textwrap
from typing import Any

from fftmod import _core
from fftmod._api.filter import spectral_filter
from fftmod._api.transforms import TRANSFORMS

_PLANNABLE = {name: function.__wrapped__ for name, function in TRANSFORMS.items()}
_PLANNABLE["spectral_filter"] = spectral_filter


class Plan(_core.Plan):
    """A transform prepared by `fftmod.plan`. Call it with ``(a, out=None)``.

    `backend` is "cpu" or "cuda", and follows the latest call if that falls back from a GPU.
    Printing a plan shows its steps and why it has that back end.
    """

    __module__ = "fftmod"
    __slots__ = ("_name",)
    _name: str

    def adjoint(self, g: Any) -> Any:
        """Apply the adjoint under the real inner product: Re<plan(a), g> = Re<a, plan.adjoint(g)>.

        `g` has the shape and device of the plan's result. The answer has the shape of its input,
        in the plan's precision, and is real if that input is.
        """
        return self._adjoint(g)

    def __repr__(self) -> str:
        return f"<fftmod.Plan for {self._name} of {self._operand()} on {self.backend}>"

    def __str__(self) -> str:
        return (
            f"{self._name} of {self._operand()}\n"
            f"runs on {self.backend} because {self._reason()}\n"
            + textwrap.indent(self._steps().rstrip(), "  ")
        )


def plan(name: str, a: Any, **arguments: Any) -> Plan:
    """Prepare ``fftmod.<name>(a, **arguments)`` for arrays of the shape, dtype and device of `a`.

    The plan is reusable, thread-safe, and safe from eviction. The values of `a` are not used.
    A plan for "spectral_filter" refers to its `response`, and reads it anew at each call.
    """
    key = name.strip().lower() if isinstance(name, str) else name
    if not isinstance(key, str) or key not in _PLANNABLE:
        raise ValueError(f"cannot plan {name!r}; the transforms are {', '.join(_PLANNABLE)}")
    if "out" in arguments:
        raise TypeError("give `out` when you call the plan, not when you make it")
    made = Plan()
    made._name = key
    # Given a blank plan for `out`, the C entry fills it in and computes nothing.
    _PLANNABLE[key](a, **arguments, out=made)
    return made
