"""The copy kernels, on the test double."""

from support import TESTS
from support.double import CUDA_CASES, python_on_double


def test_lean_copies_pass_on_the_double():
    python_on_double("-m", "pytest", "-q", "-x", str(CUDA_CASES / "lean_copies.py"))


def test_fused_operations_and_many_axes_pass_on_the_double():
    paths = [str(CUDA_CASES / name) for name in ("fusing.py", "many_axes.py")]
    python_on_double("-m", "pytest", "-q", "-x", *paths)


def test_multipliers_pass_on_the_double():
    path = str(TESTS / "api/test_multipliers.py")
    python_on_double("-m", "pytest", "-q", "-x", path, FFTMOD_BACKEND="cuda")
