"""When memory runs out: the right answer or a MemoryError, and nothing lost either way."""

import os
import platform
import textwrap

import pytest
from support import TESTS, compile_library, run_python, run_script
from support.double import python_on_double
from support.processes import HAS_WINDOWS_SHIM, ON_WINDOWS

pytestmark = pytest.mark.skipif(
    (platform.libc_ver()[0] != "glibc" and not HAS_WINDOWS_SHIM)
    or "san.so" in os.environ.get("LD_PRELOAD", ""),
    reason="needs glibc's own allocator, or the shim for Windows",
)

CASES = TESTS / "common" / "exhaustion"
PYTEST = ("-m", "pytest", "-q", "-x")


@pytest.fixture(scope="module")
def failing_malloc(tmp_path_factory):
    """The environment of a process whose allocations can fail, and whose freed memory is spoilt."""
    if ON_WINDOWS:
        return {}  # the process loads the shim itself
    source = (CASES / "failing_glibc.c").read_text("utf-8")
    path = compile_library(tmp_path_factory.mktemp("shim"), source, "-O1", f"-I{CASES}")
    return {"LD_PRELOAD": f"{path} {os.environ.get('LD_PRELOAD', '')}", "MALLOC_PERTURB_": "255"}


def test_each_allocation_may_fail_on_the_cpu(failing_malloc):
    run_python(*PYTEST, str(CASES / "on_cpu.py"), **failing_malloc)


def test_each_host_allocation_may_fail_on_the_double(failing_malloc):
    python_on_double(
        *PYTEST, str(CASES / "on_cuda.py"), **failing_malloc, FAKE_CUDA_MEMORY_MIB="64"
    )


# Wine enforces no limit of a job object, so on Windows the shim stands in for the system.
LIMIT_GROWTH = """
    import ctypes, sys
    if sys.platform == "win32":
        from support.windows import load_shim
        limit_growth = load_shim().shim_limit
        limit_growth.argtypes = [ctypes.c_size_t]
    else:
        def limit_growth(size):
            import resource
            in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (in_use + size, -1))
"""

HOARDS = {
    "plans": """
        n = 100001
        while cache.get_curr_memsize() < 40 << 20:
            fftmod.plan("fft", a[:8], n=(n := n + 2))
    """,
    "freed results": """
        rows = np.ones((40, 2**14), complex)
        results = [fftmod.fft(rows) for _ in range(4)]
        del results
    """,
}


@pytest.mark.parametrize("hoard", HOARDS)
@pytest.mark.parametrize("short_of", ["result", "plan"])
def test_what_is_kept_is_dropped_before_the_address_space_runs_out(short_of, hoard):
    script = f"""
        cache = fftmod.config.get_plan_cache()
        cache.set_memsize(-1)
        a, spare = np.ones((2, 100003), complex)
        out = spare if {short_of == "plan"} else None
        {HOARDS[hoard]}
        limit_growth(1 << 19)
        assert np.isclose(fftmod.fft(a, out=out)[0], a.size)
        assert cache.get_curr_size() == 1
        try:
            fftmod.fft(a, 2**26)
        except MemoryError:
            assert (a == 1).all() and np.allclose(fftmod.fft([1, 1]), [2, 0])
        else:
            raise AssertionError("the cap has no effect")
    """
    script = textwrap.dedent(LIMIT_GROWTH) + textwrap.dedent(script)
    # With a fixed threshold, glibc unmaps large blocks instead of keeping them for reuse.
    run_script(script, FFTMOD_NUM_THREADS="1", MALLOC_MMAP_THRESHOLD_="65536")
