"""The copy kernels, on the test double."""

from test_cuda import TESTS, python_on_double


def test_lean_copies_pass_on_the_double():
    python_on_double("-m", "pytest", "-q", "-x", str(TESTS / "cuda_cases" / "lean_copies.py"))
