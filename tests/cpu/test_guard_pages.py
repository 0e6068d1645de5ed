"""No load or store passes either end of an array: the page beyond it is inaccessible.

A fault ends the interpreter, and pytest's fault handler shows the test.
"""

import ctypes
import mmap
import sys

import numpy as np
import pytest
from support import assert_close, input_for, random_array
from support.algorithms import ALGORITHMS, on_the_cpu  # noqa: F401

import fftmod

ROOM = 8 << 20
PROT_NONE, PAGE_NOACCESS = 0, 1
KINDS = ("fft", "rfft", "irfft")


def forbid_page(address):
    page = ctypes.c_void_p(address), ctypes.c_size_t(mmap.PAGESIZE)
    if sys.platform == "win32":
        assert ctypes.windll.kernel32.VirtualProtect(*page, PAGE_NOACCESS, (ctypes.c_ulong * 1)())
    else:
        assert ctypes.CDLL(None).mprotect(*page, PROT_NONE) == 0


class Fenced:
    """Memory between two inaccessible pages."""

    def __init__(self):
        memory = np.frombuffer(mmap.mmap(-1, ROOM + 2 * mmap.PAGESIZE), np.uint8)
        self.room = memory[mmap.PAGESIZE : -mmap.PAGESIZE]
        for fence in memory.ctypes.data, self.room.ctypes.data + ROOM:
            forbid_page(fence)

    def array(self, like, at_end, steps):
        """An array that touches one of the pages, and takes those steps along its axes."""
        shape = [(n - 1) * abs(step) + 1 for n, step in zip(like.shape, steps, strict=True)]
        size = int(np.prod(shape)) * like.itemsize
        dense = (self.room[-size:] if at_end else self.room[:size]).view(like.dtype)
        return dense.reshape(shape)[tuple(slice(None, None, step) for step in steps)]


@pytest.fixture(scope="module")
def fences():
    return Fenced(), Fenced()


@pytest.fixture
def check(isa, fences):
    def check(name, a, steps=None, **arguments):
        steps = steps or (1,) * a.ndim
        function = getattr(fftmod, name)
        expected = function(a, **arguments)
        if expected.dtype == np.float16:
            expected = function(a.astype(np.float32), **arguments)
        for at_end in False, True:
            source = fences[0].array(a, at_end, steps)
            source[...] = a
            out = fences[1].array(expected, at_end, steps)
            out[...] = np.nan
            function(source, out=out, **arguments)
            assert_same(out, expected)
            if (a.shape, a.dtype) == (out.shape, out.dtype):
                assert_same(function(source, out=source, **arguments), expected)

    return check


def assert_same(result, expected):
    if not np.array_equal(result, expected):  # another layout may round differently
        assert_close(result, expected)


@pytest.mark.parametrize(("shape", "axis", "name"), [case[:3] for case in ALGORITHMS])
def test_each_algorithm(check, shape, axis, name):
    if len(shape) == 2 and axis == 0:
        shape = (shape[0], min(shape[1], 32) + 1)  # the last tile is partial
    check(name, input_for(name, shape, "f"), axis=axis)
    if np.prod(shape) < 50000:
        check(name, input_for(name, shape, "d"), axis=axis)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("precision", "fdg")
def test_partial_tiles_of_rows_and_columns(check, name, precision):
    for length, lines in (2, 1), (3, 5), (7, 15), (8, 16), (13, 17), (18, 31), (33, 35), (64, 3):
        for axis in 0, 1:
            check(name, input_for(name, (lines, length)[:: 2 * axis - 1], precision), axis=axis)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("precision", "fd")
def test_split_lines_whole_and_padded(check, name, precision):
    for n in 16, 24, 35, 128, 144, 150, 375, 2 * 8 * 17, 2 * 16 * 21, 2048:
        whole = n // 2 + 1 if name == "irfft" else n
        for lines, length in (1, whole), (3, whole), (2, whole - 1), (3, whole // 2 + 1), (1, 1):
            check(name, input_for(name, (lines, length), precision), n=n)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("n", [45, 60, 2053, 3**8, 2 * 3**8])
def test_padded_reversed_and_strided(check, name, n):
    whole = n // 2 + 1 if name == "irfft" else n
    lines = 19 if n < 100 else 2
    for index, steps in enumerate([(1, 1), (1, -1), (-1, 1), (1, 2), (-2, -3)]):
        a = input_for(name, (lines, whole - (1, 0, whole // 3)[index % 3]), "fd"[index % 2])
        check(name, a, steps, n=n)
        if n < 100:
            check(name, a.T, steps, n=n, axis=0)


@pytest.mark.parametrize("name", ["dct", "dst"])
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_cosines_and_sines_read_only_their_input(isa, fences, name, kind):
    function = getattr(pytest.importorskip("fftmod.scipy_fft"), name)
    for shape, axis, n in ((19, 21), 1, 21), ((15, 17), 0, 32), ((3001,), 0, 3001), ((99,), 0, 999):
        a = random_array(shape, "fd"[n % 2])
        for at_end in False, True:
            source = fences[0].array(a, at_end, (1,) * a.ndim)
            source[...] = a
            assert_same(function(source, kind, n, axis), function(a, kind, n, axis))


@pytest.mark.parametrize("name", KINDS)
def test_gathered_channels(check, name):
    for precision, shape in ("f", (4096, 2)), ("d", (777, 3)), ("f", (1001, 6)):
        check(name, input_for(name, shape, precision), axis=0)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("code", "?bHiQe")
def test_converted_input(check, name, code):
    for shape, axis in ((11,), 0), ((3, 256), 1), ((19, 21), 1), ((21, 19), 0), ((2053,), 0):
        check(name, random_array(shape, code), axis=axis)


@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn"])
def test_several_axes_and_mirrored_spectra(check, name):
    for precision, shape in ("f", (9, 10, 11)), ("d", (37, 50)):
        check(name, input_for(name, shape, precision))
        check(name, random_array(shape, precision))


@pytest.mark.parametrize("code", "fdFD")
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((19, 21), [1]),
        ((21, 19), [0]),
        ((3, 288), [1]),
        ((9, 10, 11), [0, 1, 2]),
        ((2053,), [0]),
        ((3**8,), [0]),
        ((80000,), [0]),
    ],
)
def test_filters_and_their_responses(check, shape, axes, code):
    a, bins = random_array(shape, code), list(shape)
    if code.islower():
        bins[axes[-1]] = bins[axes[-1]] // 2 + 1
    fenced = Fenced()
    for at_end, response_code in (False, code.upper()), (True, code.upper()), (True, code.lower()):
        values = random_array(bins, response_code, seed=1)
        response = fenced.array(values, at_end, (1,) * a.ndim)
        response[...] = values
        check("spectral_filter", a, response=response, axes=axes)
