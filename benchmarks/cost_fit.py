"""Fit the constants of fftmod/route/cost_model.c to timings, by the formulas of that file."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from cases import Case

CPU_DOUBLE_PENALTY = 2
GPU_DOUBLE_PENALTY = 8


class Timing(NamedTuple):
    """Of a complex transform along the last axis."""

    case: Case
    place: str  # "cpu", "cuda" for a host array on the GPU, or "device"
    threads: int
    seconds: float

    @property
    def bytes(self) -> int:
        return 2 * math.prod(self.case.shape) * np.dtype(self.case.dtype).itemsize

    def operations(self, double_penalty: int = 1) -> float:
        penalty = double_penalty if self.case.dtype == "complex128" else 1
        return 5 * math.prod(self.case.shape) * math.log2(self.case.shape[-1]) * penalty


def fit_rate(rows: Iterable[tuple[float, float, float]]) -> float:
    """The rate in `seconds = known + amount / rate`, by least squares of the relative error.

    It is infinite if the known part accounts for all of the time.
    """
    seconds, known, amount = np.array(list(rows)).T
    slope = np.sum(amount * (seconds - known) / seconds**2) / np.sum((amount / seconds) ** 2)
    return float(1 / slope) if slope > 0 else math.inf


def fit(
    timings: Sequence[Timing], call_seconds: float, host_rate: float, host_limit: float
) -> dict[str, float]:
    """`host_rate` and `host_limit` are those of a copy on one thread and on all."""
    on_cpu, on_device, staged = (
        [timing for timing in timings if timing.place == place]
        for place in ("cpu", "device", "cuda")
    )
    cpu_rate = fit_rate(
        (
            timing.seconds,
            timing.bytes / min(timing.threads * host_rate, host_limit),
            timing.operations(CPU_DOUBLE_PENALTY) / timing.threads,
        )
        for timing in on_cpu
    )
    gpu_rate = fit_rate(
        (timing.seconds, 0, timing.operations(GPU_DOUBLE_PENALTY)) for timing in on_device
    )
    # On few threads it is staging that takes the time, and the link does not show.
    most = max(timing.threads for timing in staged)
    link_rate = fit_rate(
        (
            timing.seconds,
            call_seconds + timing.operations(GPU_DOUBLE_PENALTY) / gpu_rate,
            timing.bytes,
        )
        for timing in staged
        if timing.threads == most
    )
    return {
        "CPU_OPERATIONS_PER_SECOND": cpu_rate,
        "HOST_BYTES_PER_SECOND": host_rate,
        "HOST_BYTES_PER_SECOND_LIMIT": host_limit,
        "LINK_BYTES_PER_SECOND": link_rate,
        "GPU_OPERATIONS_PER_SECOND": gpu_rate,
        "GPU_CALL_SECONDS": call_seconds,
    }


def as_defines(constants: dict[str, float]) -> str:
    return "\n".join(
        f"#define {name} {value:.2e}"
        if math.isfinite(value)
        else f"/* {name} cannot be told from these timings: keep its value. */"
        for name, value in constants.items()
    )
