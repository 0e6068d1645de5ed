"""Host arrays that are cut into pieces or split, on small GPUs of the test double."""

from support.double import CUDA_CASES, python_on_double


def test_pieces_cosines_and_filters_pass_on_the_double():
    names = ("pieces.py", "cosines.py", "filters.py")
    paths = [str(CUDA_CASES / name) for name in names]
    machine = {"FAKE_CUDA_DEVICES": "2", "FAKE_CUDA_MEMORY_MIB": "64"}
    python_on_double("-m", "pytest", "-q", "-x", *paths, **machine)


def test_splits_pass_on_the_double():
    machine = {"FAKE_CUDA_DEVICES": "4", "FAKE_CUDA_MEMORY_MIB": "64"}
    python_on_double("-m", "pytest", "-q", "-x", str(CUDA_CASES / "splits.py"), **machine)
