"""Living in someone else's process: references, the GIL, signals, fork and exit."""

import contextlib
import shutil
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from support import LAYOUTS, run_python, run_script

import fftmod


@pytest.mark.parametrize("layout", ["c", "swapped"])
def test_no_reference_outlives_a_call(layout):
    a, out = (LAYOUTS[layout](np.ones((4, 4), complex)) for _ in range(2))
    axes = (0, 1, 0)
    watched = (a, out, axes, a.dtype, np.dtype(complex), np.dtype(float))

    def work():
        for arguments in ({}, {"out": out}, {"out": a}, {"s": (1, 0, 1)}, {"norm": "bad"}):
            for function in (fftmod.fftn, fftmod.rfftn, fftmod.irfftn):
                with contextlib.suppress(ValueError, TypeError):
                    function(a, axes=axes, **arguments)

    work()
    before = [sys.getrefcount(item) for item in watched]
    work()
    assert [sys.getrefcount(item) for item in watched] == before
    result = weakref.ref(fftmod.fft(a))
    assert result() is None


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("short_of", ["result", "plan"])
def test_the_cache_is_dropped_before_memory_runs_out(short_of):
    script = f"""
        import resource
        cache = fftmod.config.get_plan_cache()
        cache.set_memsize(-1)
        a = np.ones(500009, complex)
        out = np.zeros_like(a) if {short_of == "plan"} else None
        n = 300001
        while cache.get_curr_memsize() < 200 << 20:
            fftmod.fft(a, n := n + 2)
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + (1 << 20), -1))
        assert np.isclose(fftmod.fft(a, out=out)[0], a.size)
        assert cache.get_curr_size() == 1
    """
    # With a fixed threshold, glibc unmaps large blocks instead of keeping them for reuse.
    run_script(script, FFTMOD_NUM_THREADS="1", MALLOC_MMAP_THRESHOLD_="65536")


def test_importing_the_unbuilt_sources_says_what_to_do(tmp_path):
    sources = Path(fftmod.__file__).parent
    shutil.copytree(sources, tmp_path / "fftmod", ignore=shutil.ignore_patterns("*.so"))
    # -S keeps an editable install from supplying the extension.
    process = run_python("-SPc", "import fftmod", check=False, PYTHONPATH=str(tmp_path))
    assert "not built for this Python" in process.stderr
