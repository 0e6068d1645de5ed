"""Our declarations and our kernel against NVIDIA's real headers and compiler. Needs no GPU."""

import ctypes
import functools
import re
import shutil
import subprocess

import pytest
from fake_cuda import build
from support import ROOT
from support.callbacks import scale_on_store, window_on_load

from fftmod._interop import callback_source

SOURCES = ROOT / "fftmod"
REALS = ("float", "double")


@pytest.fixture(scope="module")
def toolkit():
    try:
        return build.find_toolkit()
    except build.UnavailableError as reason:
        pytest.skip(str(reason))


# Two types agree if they are passed alike: enums count as int, and opaque types as void.
COMPARISON = """
#include <cstddef>
#include <string_view>
#include <type_traits>
namespace ours {
#include "gpu/cuda/api.h"
}
#include <cuda.h>
#include <cufftXt.h>
#include <nvrtc.h>
using namespace std;

template <typename A, typename B> constexpr bool agree()
{
    if constexpr (is_pointer_v<A> && is_pointer_v<B>) {
        using PA = remove_pointer_t<A>;
        using PB = remove_pointer_t<B>;
        if constexpr (is_scalar_v<PA> || is_scalar_v<PB>) {
            return is_const_v<PA> == is_const_v<PB> && agree<PA, PB>();
        }
        return true;
    } else if constexpr (is_enum_v<B>) {
        return is_same_v<A, int> && sizeof(B) == sizeof(int);
    }
    return is_same_v<A, B>;
}

template <typename R, typename... A, typename... B>
constexpr bool same_call(int (*)(A...), R (*)(B...))
{
    return agree<int, R>() && (agree<A, B>() && ...);
}

#define EXPANDED(name) #name
#define COMPARE(name, suffix, parameters) \\
    static_assert(string_view(#name suffix) == EXPANDED(name), #name); \\
    static_assert(same_call((int (*) parameters)nullptr, decltype(&::name)()), #name);
namespace ours {
DRIVER_FUNCTIONS(COMPARE) CUFFT_FUNCTIONS(COMPARE) CALLBACK_FUNCTIONS(COMPARE)
NVRTC_FUNCTIONS(COMPARE)
}

#define FIELD(mine, theirs) \\
    static_assert(offsetof(ours::cuda_pool_properties, mine) == offsetof(CUmemPoolProps, theirs));
FIELD(allocation_type, allocType) FIELD(handle_types, handleTypes)
FIELD(location_type, location.type) FIELD(location_id, location.id)
static_assert(sizeof(ours::cuda_pool_properties) == sizeof(CUmemPoolProps));
static_assert(offsetof(ours::cuda_access, location_id) == offsetof(CUmemAccessDesc, location.id));
static_assert(offsetof(ours::cuda_access, flags) == offsetof(CUmemAccessDesc, flags));
static_assert(sizeof(ours::cuda_access) == sizeof(CUmemAccessDesc));
"""


def run(toolkit, command, source):
    include = [f"-I{folder}" for folder in (SOURCES, *toolkit.includes)]
    done = subprocess.run([*command, *include, "-"], input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_prototypes_and_symbol_names_match_the_headers(toolkit):
    run(toolkit, ["c++", "-std=c++17", "-fsyntax-only", "-xc++"], COMPARISON)


def test_constants_and_error_names_match_the_headers(toolkit):
    constants = re.findall(r"^    (\w+) = (\S+),$", (SOURCES / "gpu/cuda/api.h").read_text(), re.M)
    errors = re.findall(r'\{(\d+), \w+, "([A-Z_]+)"\}', (SOURCES / "gpu/cuda/errors.c").read_text())
    assert constants and errors
    lines = [f"#include <{name}.h>" for name in ("cuda", "cufftXt", "nvrtc")]
    for name, value in [*constants, *(entry[::-1] for entry in errors)]:
        lines.append(f'_Static_assert((long)({name}) == {value}, "{name}");')
    run(toolkit, ["cc", "-fsyntax-only", "-xc"], "\n".join(lines))


@functools.cache
def embedded_text(file, variable):
    """The value of a string constant in a C file."""
    command = ["cc", "-E", "-P", f"-I{SOURCES}", "-xc", SOURCES / file]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    literals = re.search(variable + r"\[\] =((?:\s*\"(?:[^\"\\]|\\.)*\")+)\s*;", text, re.S)[1]
    parts = re.findall(r'"((?:[^"\\]|\\.)*)"', literals)
    return "".join(parts).encode().decode("unicode_escape")


def kernel_source(driver, real, widest="double"):
    """The text that kernels/module.c hands to a driver, for a device whose widest type is that."""
    return (
        f"#define DOUBLE_PRECISION {int(real == 'double')}\n"
        f"#define WIDEST_PRECISION {int(real == widest)}\n"
        + embedded_text(f"gpu/{driver}/dialect.h", "dialect")
        + embedded_text("gpu/kernels/module.c", "kernel_source")
    )


def compile_kernels(nvrtc, source, target, *options):
    """Return NVRTC's log and its image."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()

    def fetch(what):
        assert getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size)) == 0
        content = ctypes.create_string_buffer(size.value)
        assert getattr(nvrtc, f"nvrtcGet{what}")(program, content) == 0
        return content.raw

    text = source.encode()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), text, b"k.cu", 0, None, None) == 0
    # Without --no-cache NVRTC would start the driver in this process.
    words = [word.encode() for word in (f"--gpu-architecture={target}", "--no-cache", *options)]
    status = nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
    log = fetch("ProgramLog").decode().rstrip("\0")
    assert status == 0, (target, log)
    image = fetch("LTOIR" if "-dlto" in options else "CUBIN" if target.startswith("sm") else "PTX")
    assert nvrtc.nvrtcDestroyProgram(ctypes.byref(program)) == 0
    return log, image


@pytest.mark.parametrize(("real", "most"), [("float", 48), ("double", 40)])
def test_no_kernel_uses_local_memory_and_the_lean_one_few_registers(toolkit, real, most):
    """Five or six of its blocks then share the 65,536 registers of a multiprocessor.

    Local memory would mean that every thread makes its own copy of the job.
    """
    nvrtc = ctypes.CDLL(str(toolkit.nvrtc))
    log, _ = compile_kernels(nvrtc, kernel_source("cuda", real), "sm_90", "--ptxas-options=-v")
    assert set(re.findall(r"(\d+) bytes stack frame", log)) == {"0"}, log
    registers = re.search(rf"properties for lean_{real}\s.*?Used (\d+) registers", log, re.S)[1]
    assert int(registers) <= most


@pytest.mark.parametrize("real", REALS)
def test_lean_kernel_moves_16_bytes_at_once_and_never_divides(toolkit, real):
    nvrtc = ctypes.CDLL(str(toolkit.nvrtc))
    _, image = compile_kernels(nvrtc, kernel_source("cuda", real), "compute_90")
    entries = {text.partition("(")[0]: text for text in image.decode().split(".entry ")}
    lean = entries[f"lean_{real}"]
    for access in ("ld", "st"):
        assert len(re.findall(rf"{access}\.global\.(?:v4\.\w32|v2\.\w64)", lean)) == 4, access
    assert not re.search(r"\b(div|rem)\.[su]", lean)
    assert (b".f64" in image) == (real == "double")


def fft_source(**changes):
    """The text that fft/kernel.c hands to NVRTC: by default, for 1024 points of complex64."""
    names = re.findall(r'\{"([A-Z_0-9]+)", ', (SOURCES / "gpu/fft/kernel.c").read_text())
    constants = dict.fromkeys(names, 0) | {f"RADIX_{i}": r for i, r in enumerate((8, 16, 8, 1, 1))}
    constants |= {"POINTS": 1024, "PITCH": 1024, "PASSES": 3, "LINES": 2, "TILE_POINTS": 2048}
    constants |= {"ITEMS_PER_LINE": 128, "VALUES_PER_ITEM": 16, "RADER_PRIME": 1}
    constants |= {"LOAD_ELEMENT": 12, "STORE_ELEMENT": 12} | changes
    assert sorted(constants) == sorted(names)
    return (
        "".join(f"#define {name} {value}\n" for name, value in constants.items())
        + embedded_text("gpu/cuda/dialect.h", "dialect")
        + embedded_text("gpu/fft/kernel.c", "sweep_source")
    )


# The numbers are those of kernels/element_types.h and fft/sweep_job.h.
FFT_KERNELS = {
    "complex": {"LOAD_IS_WHOLE": 1, "STORE_IS_WHOLE": 1},
    "real, odd radices": {"LOAD_ELEMENT": 3, "LOAD_FORM": 2, "STORE_FORM": 3, "POINTS": 1001}
    | {"RADIX_0": 13, "RADIX_1": 11, "RADIX_2": 7},
    "bluestein": {"CONVOLUTION_PASSES": 3, "LOAD_ROTATION": 2, "STORE_ROTATION": 2},
    "rader, of real input": {"POINTS": 999, "RADER_PRIME": 37, "CONVOLUTION_PASSES": 2, "PASSES": 4}
    | {"RADIX_0": 6, "RADIX_1": 6, "RADIX_2": 9, "RADIX_3": 3, "SYMMETRY": 1, "STORE_FORM": 1},
    "largest radix, to real output": {"POINTS": 961, "PASSES": 2, "RADIX_0": 31, "RADIX_1": 31}
    | {"VALUES_PER_ITEM": 31, "SYMMETRY": 2, "LOAD_FORM": 1, "DOUBLE_PRECISION": 1},
    "four-step in double": {"DOUBLE_PRECISION": 1, "LONG_LINE": 1, "STORE_ROTATION": 1}
    | {"LOAD_MULTIPLIER_PARTS": 2, "STORE_ELEMENT": 13},
}


@pytest.mark.parametrize("kind", FFT_KERNELS)
def test_nvrtc_compiles_the_fft_kernel_and_keeps_its_points_in_registers(toolkit, kind):
    nvrtc = ctypes.CDLL(str(toolkit.nvrtc))
    source = fft_source(**FFT_KERNELS[kind])
    log, _ = compile_kernels(nvrtc, source, "sm_90", "--ptxas-options=-v")
    print(log)
    assert "warning" not in log
    assert set(re.findall(r"(\d+) bytes stack frame", log)) == {"0"}, log


def test_the_callbacks_type_names_are_those_of_the_headers(toolkit):
    """A typedef may be repeated only with the same type."""
    source = "#include <cufftXt.h>\n" + callback_source.TYPE_NAMES
    run(toolkit, ["c++", "-fsyntax-only", "-xc++"], source)


# As cuFFT's kernels do, it knows the callbacks only by their names and signatures.
CALLER = """
__device__ ELEMENT fftmod_load(void *, unsigned long long, void *, void *);
__device__ void fftmod_store(void *, unsigned long long, ELEMENT, void *, void *);
extern "C" __global__ void caller(void *in, void *out, void *data)
{
    fftmod_store(out, threadIdx.x, fftmod_load(in, threadIdx.x, data, 0), data, 0);
}
"""


def link(linker, codes):
    """The CUBIN that nvJitLink makes of these LTO-IRs, or None."""
    handle, size = ctypes.c_void_p(), ctypes.c_size_t()
    options = (ctypes.c_char_p * 3)(b"-lto", b"-arch=sm_90", b"-no-cache")
    assert linker.nvJitLinkCreate(ctypes.byref(handle), len(options), options) == 0
    lto_ir = 3
    for code in codes:
        assert linker.nvJitLinkAddData(handle, lto_ir, code, ctypes.c_size_t(len(code)), b"") == 0
    image = None
    if linker.nvJitLinkComplete(handle) == 0:
        assert linker.nvJitLinkGetLinkedCubinSize(handle, ctypes.byref(size)) == 0
        image = ctypes.create_string_buffer(size.value)
        assert linker.nvJitLinkGetLinkedCubin(handle, image) == 0
    assert linker.nvJitLinkDestroy(ctypes.byref(handle)) == 0
    return image and image.raw


@pytest.mark.parametrize("dtype", "fD")
def test_nvrtc_compiles_callbacks_and_nvjitlink_links_them(toolkit, dtype, tmp_path):
    nvrtc = ctypes.CDLL(str(toolkit.nvrtc))
    name = f"libnvJitLink.so.{toolkit.major}"
    folders = toolkit.nvrtc.parent, toolkit.nvrtc.parents[2] / "nvjitlink/lib"
    linker = ctypes.CDLL(next((str(at / name) for at in folders if (at / name).exists()), name))
    (tmp_path / "cufftXt.h").write_text(callback_source.HEADER)
    element = callback_source.ELEMENT_TYPES[dtype == "f", dtype == "D"]
    spectrum = (callback_source.Axis(6, 5), callback_source.Axis(8, 1)) * (dtype == "D")
    sources = (
        callback_source.TYPE_NAMES + CALLER.replace("ELEMENT", element),
        callback_source.wrap("load", window_on_load(dtype), "window", element, spectrum),
        callback_source.wrap("store", scale_on_store(dtype), "scale", element, ()),
    )
    options = "-dlto", "--relocatable-device-code=true", "-default-device", f"-I{tmp_path}"
    logs, codes = zip(
        *(compile_kernels(nvrtc, source, "compute_90", *options) for source in sources), strict=True
    )
    assert logs == ("", "", "")
    assert b".text.caller" in link(linker, codes)
    assert link(linker, codes[:2]) is None


@pytest.mark.parametrize("real", REALS)
def test_nvrtc_compiles_the_kernels_for_every_target_without_a_warning(toolkit, real):
    """This comes after the two above: it changes the code that NVRTC makes later in the process."""
    nvrtc = ctypes.CDLL(str(toolkit.nvrtc))
    count = ctypes.c_int()
    assert nvrtc.nvrtcGetNumSupportedArchs(ctypes.byref(count)) == 0
    known = (ctypes.c_int * count.value)()
    assert nvrtc.nvrtcGetSupportedArchs(known) == 0
    source = kernel_source("cuda", real)
    for target in [*(f"sm_{number}" for number in known), f"compute_{max(known)}"]:
        hasty = toolkit.major >= 13 and target not in ("sm_90", f"sm_{max(known)}")
        log, image = compile_kernels(nvrtc, source, target, *["--Ofast-compile=max"] * hasty)
        assert (target, log) == (target, "")
        for name in (f"copy_{real}", f"lean_{real}"):
            assert name.encode() in image


@pytest.mark.skipif(shutil.which("clang") is None, reason="needs Clang")
@pytest.mark.parametrize(
    ("real", "widest"), [("float", "float"), ("float", "double"), ("double", "double")]
)
def test_the_kernels_are_opencl_c_and_single_precision_needs_no_double(real, widest):
    fp64 = "+" if real == "double" else "-"
    command = ["clang", "-xcl", "-cl-std=CL1.2", "--target=spir64", "-fsyntax-only", "-Werror"]
    command += ["-Xclang", f"-cl-ext={fp64}cl_khr_fp64,{fp64}__opencl_c_fp64", "-"]
    source = kernel_source("opencl", real, widest)
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
