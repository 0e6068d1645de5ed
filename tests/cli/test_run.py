"""python -m fftmod run. Plain Python defines how a program must behave."""

import re

import numpy as np
import pytest
from support import run_python

from fftmod._cli import report as report_module

RUN = ("-m", "fftmod", "run")
DESCRIBE = """
import atexit, pickle, statistics, sys
class Local: pass
print(sys.argv, sys.path, __name__, __file__, __package__, __spec__ and __spec__.name)
print(sorted(globals()), type(__loader__), statistics.__file__)
atexit.register(lambda: print(pickle.dumps(Local)))
sys.exit(7)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/statistics.py").touch()
    return tmp_path


def assert_same_as_python(*command):
    theirs, ours = (run_python(*start, *command, check=False) for start in ((), RUN))
    assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)
    assert ours.returncode == theirs.returncode != 0


@pytest.mark.parametrize("target", ["app/__main__.py", "-m app", "app"])
def test_the_program_sees_what_python_would_show_it(folder, target):
    (folder / "app/__main__.py").write_text(DESCRIBE)
    assert_same_as_python(*target.split(), "--", "--report", "-h", "-m", "two words", "")


@pytest.mark.parametrize("source", ["def f(): 1 / 0\nf()", "1 +", "raise KeyboardInterrupt"])
def test_the_program_fails_as_it_would_under_python(folder, source):
    (folder / "script.py").write_text(source)
    assert_same_as_python("script.py")


@pytest.mark.parametrize(("words", "message"), [(["no.py"], "no.py': No such"), ([], "name a")])
def test_a_missing_program_is_explained(words, message):
    process = run_python(*RUN, *words, check=False)
    assert process.returncode == 2
    assert message in process.stderr


def test_workers_of_multiprocessing_are_patched_too(folder):
    (folder / "script.py").write_text("""
import multiprocessing, sys
from numpy.fft import fft

def work():
    fft([1, 2])
    return sys.modules["fftmod"].config.get_plan_cache().misses

if __name__ == "__main__":
    for method in ("fork", "spawn", "forkserver"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply_async(work).get(60))
    print("scipy" in sys.modules)
""")
    process = run_python(*RUN, "script.py")
    assert (process.stdout.split(), process.stderr) == (["1", "1", "1", "False"], "")


def test_the_report_counts_numpy_and_scipy_calls_from_all_threads(folder):
    (folder / "script.py").write_text("""
import fftmod.scipy_fft  # which is what imports scipy.fft here
import sys, threading, numpy as np, scipy.fft

class Duck:
    def __array_function__(self, function, *_):
        return function(np.ones((4, 6), np.float32))

for _ in range(3):
    threading.Thread(target=np.fft.rfft, args=[Duck()]).start()
np.fft.ifft(a=[1, 2], n=5)
np.fft.fft(np.ones((0, 3)))
scipy.fft.dct(x=np.ones(8))
sys.exit(3)
""")
    process = run_python(*RUN, "--report", "script.py", check=False)
    assert (process.returncode, process.stdout) == (3, ""), process.stderr
    summary, _, *rows = process.stderr.splitlines()
    assert summary.endswith("calls: 6")
    assert sorted(" ".join(row.split()[2:]) for row in rows) == [
        "1 cpu numpy.fft.ifft list -> (5,)",
        "1 cpu scipy.fft.dct float64 (8,) -> (8,)",
        "1 none numpy.fft.fft float64 (0, 3) -> (0, 3)",
        "3 cpu numpy.fft.rfft float32 (4, 6) -> (4, 4)",
    ]


def test_the_report_stays_small_and_loses_no_call(monkeypatch):
    monkeypatch.setattr(report_module, "_MAX_KINDS", 30)
    monkeypatch.setattr(report_module.atexit, "register", lambda function: None)
    report = report_module.Report()
    timed = report.time_numpy(np.copy)
    for n in range(1, 101):
        timed(np.ones(n))
    assert re.fullmatch(r".*calls: 100\n(.*\n){21}and .* in 11 more rows", str(report))
