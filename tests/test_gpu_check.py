"""`python -m fftmod check`, and as much of `make gpu-check` as can run without a GPU."""

import runpy
import sys
from types import SimpleNamespace

import pytest
from support import run_python
from test_cuda import TESTS, compile_library, python_on_double, script_on_double


def test_check_passes_on_the_double():
    report = python_on_double("-m", "fftmod", "check")
    assert "cuFFT" in report
    assert report.count(" ok\n") == 20
    assert "PASSED" in report


def test_check_says_why_there_is_no_gpu():
    process = run_python("-m", "fftmod", "check", check=False, CUDA_VISIBLE_DEVICES="")
    assert (process.returncode, process.stderr) == (2, "")
    verdict = process.stdout.splitlines()[-1]
    assert verdict.startswith("NOT CHECKED")
    assert "no NVIDIA driver" in verdict or "no GPU" in verdict or "stub" in verdict


def test_check_catches_a_gpu_that_goes_wrong_after_its_first_answers(tmp_path):
    """A library in front of the double's cuFFT runs its later transforms the wrong way round."""
    loaded = script_on_double("print(os.environ['LD_PRELOAD'])").strip().split(":")
    (cufft,) = (path for path in loaded if "libcufft" in path)
    source = """
        #include <dlfcn.h>
        int cufftXtExec(int plan, void *in, void *out, int direction) {
            static int calls;
            int (*real)(int, void *, void *, int) = dlsym(dlopen(CUFFT, RTLD_NOW), "cufftXtExec");
            return real(plan, in, out, ++calls > 8 ? -1 : direction);
        }
    """
    wrong = compile_library(tmp_path, source, f'-DCUFFT="{cufft}"', "-Wl,--no-as-needed", cufft)
    report = script_on_double(f"""
        from types import SimpleNamespace
        from fftmod import _check
        def find(name):
            return SimpleNamespace(abs_path={wrong!r} if name == "cufft" else None)
        sys.modules["cuda.pathfinder"] = SimpleNamespace(load_nvidia_dynamic_lib=find)
        cases = [_check._Case(name, (4, 16), "complex64") for name in ["fft"] * 8 + ["ifft"]]
        _check._GROUPS = {{"both ways": lambda: cases}}
        assert _check.check() == 1
    """)
    assert report.count("ifft (4, 16) complex64, c layout: the error is") == 2
    assert "FAILED: 2 of 18 cases" in report


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("a[0, 0] = 0", "overwritten"),
        ("result[0, 0] = np.nan", "NaN is in the wrong rows"),
        ("result[0, 0] = np.inf", "the error is inf eps"),
        ("result *= 1.00001", "the error is 8"),
        ("result = result.astype(complex)", "gave (4, 16) complex128"),
        ("raise fftmod.CudaError('lost')", "CudaError: lost"),
    ],
)
def test_check_names_each_kind_of_fault(fault, message):
    report = script_on_double(f"""
        from fftmod import _check
        def ifft(a, right=fftmod.ifft):
            result = right(a)
            if config.get_options()["backend"] == "cuda":
                {fault}
            return result
        fftmod.ifft = ifft
        print(_check._run_group([_check._Case("ifft", (4, 16), "complex64")], None))
    """)
    assert message in report


@pytest.mark.parametrize("part", ["with_fftmod", "nan_rows"])
def test_parts_that_need_no_other_library_pass_on_the_double(part):
    python_on_double("-m", "pytest", "-q", "-x", str(TESTS / "gpu_check" / f"{part}.py"))


@pytest.fixture(scope="module")
def runner():
    return SimpleNamespace(**runpy.run_path(str(TESTS / "gpu_check/run")))


def test_each_part_reports_whatever_becomes_of_the_others(runner, tmp_path):
    def python(code):
        return sys.executable, "-c", code

    parts = (
        runner.Part("crashes", python("import os; print('last words'); os.kill(os.getpid(), 9)")),
        runner.Part("lacks-a-program", (str(tmp_path / "absent"),)),
        runner.Part("lacks-a-package", python(""), "absent_package"),
        runner.Part("optional", python(""), "absent_package", optional=True),
        runner.Part("works", python("")),
    )
    hangs = runner.Part("hangs", python("import signal; signal.pause()"))
    assert runner.run_stage(runner.Stage(0, (hangs,)), tmp_path, tmp_path) == ["hangs"]
    failed = runner.run_stage(runner.Stage(300, parts), tmp_path, tmp_path)
    assert failed == ["crashes", "lacks-a-program", "lacks-a-package"]
    report = (tmp_path / "report.md").read_text()
    for text in ("last words", "hangs: FAILED: out of time", "optional: NOT RUN", "works: passed"):
        assert text in report


def test_parts_name_files_that_exist_and_fit_in_eight_minutes(runner):
    stages = (runner.BUILD, *runner.STAGES)
    assert sum(stage.seconds for stage in stages) < 8 * 60
    words = [word for stage in stages for part in stage.parts for word in part.command]
    assert [w for w in words if w.endswith(".py") and not (TESTS.parent / w).exists()] == []
