"""The copy kernels, on the test double."""

from support.double import CUDA_CASES, python_on_double


def test_lean_copies_pass_on_the_double():
    python_on_double("-m", "pytest", "-q", "-x", str(CUDA_CASES / "lean_copies.py"))
