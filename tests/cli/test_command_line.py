"""python -m fftmod."""

import numpy as np
import pytest
from support import run_python

import fftmod
from fftmod import __main__ as command_line
from fftmod import _core


@pytest.fixture
def short_race(monkeypatch):
    cases = [("fft", (64,), "complex64"), ("irfftn", (4, 5), "complex128")]
    monkeypatch.setattr(command_line, "_CASES", cases)
    monkeypatch.setattr(command_line, "_ROUND_SECONDS", 0)


@pytest.mark.parametrize("arguments", [[], ["info"]])
def test_info_names_the_settings_and_the_gpu(arguments):
    process = run_python(
        "-m",
        "fftmod",
        *arguments,
        FFTMOD_NUM_THREADS="5",
        FFTMOD_ISA="baseline",
        OCL_ICD_VENDORS="none",
    )
    settings, gpu = process.stdout.split("GPU:\n", 1)
    assert f"fftmod {fftmod.__version__}, NumPy {np.__version__}" in settings
    assert "backend: auto\nthreads: 5\ninstruction set: baseline" in settings
    assert "cuda" in gpu.lower()
    assert "OpenCL:\n" in gpu


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        command_line._main(["--version"])
    assert capsys.readouterr().out == f"fftmod {fftmod.__version__}\n"


def test_an_unknown_command_lists_the_known_ones():
    process = run_python("-m", "fftmod", "race", check=False)
    assert process.returncode == 2
    assert "{info,bench,check,run}" in process.stderr


@pytest.mark.usefixtures("short_race")
def test_bench_names_the_back_end_and_checks_each_answer(capsys):
    assert command_line._main(["bench"]) == 0
    rows = [row for row in capsys.readouterr().out.splitlines() if row.endswith("agrees")]
    assert [row.split()[-5] for row in rows] == [_core.last_backend()] * 2


@pytest.mark.usefixtures("short_race")
@pytest.mark.parametrize("factor", [1.0001, np.nan])
def test_bench_fails_on_a_wrong_answer(monkeypatch, capsys, factor):
    monkeypatch.setattr(fftmod, "irfftn", lambda a: np.fft.irfftn(a) * factor)
    assert command_line._main(["bench"]) == 1
    assert capsys.readouterr().out.count("WRONG") == 1


def test_bench_explains_a_missing_gpu_without_a_traceback():
    process = run_python(
        "-m", "fftmod", "bench", check=False, FFTMOD_BACKEND="cuda", CUDA_VISIBLE_DEVICES=""
    )
    assert process.returncode == 1
    assert process.stderr.startswith("fftmod: ")
