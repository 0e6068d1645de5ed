"""Our declarations and our kernel against NVIDIA's real headers and compiler. Needs no GPU."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest
from fake_cuda import build

SOURCES = Path(__file__).parents[1] / "fftmod"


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
#include "cuda/api.h"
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
DRIVER_FUNCTIONS(COMPARE) CUFFT_FUNCTIONS(COMPARE) NVRTC_FUNCTIONS(COMPARE)
}

#define FIELD(mine, theirs) \\
    static_assert(offsetof(ours::cuda_pool_properties, mine) == offsetof(CUmemPoolProps, theirs));
FIELD(allocation_type, allocType) FIELD(handle_types, handleTypes)
FIELD(location_type, location.type) FIELD(location_id, location.id)
static_assert(sizeof(ours::cuda_pool_properties) == sizeof(CUmemPoolProps));
"""


def run(toolkit, command, source):
    include = [f"-I{folder}" for folder in (SOURCES, *toolkit.includes)]
    done = subprocess.run([*command, *include, "-"], input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_prototypes_and_symbol_names_match_the_headers(toolkit):
    run(toolkit, ["c++", "-std=c++17", "-fsyntax-only", "-xc++"], COMPARISON)


def test_constants_and_error_names_match_the_headers(toolkit):
    constants = re.findall(r"^    (\w+) = (\S+),$", (SOURCES / "cuda/api.h").read_text(), re.M)
    errors = re.findall(r'\{(\d+), \w+, "([A-Z_]+)"\}', (SOURCES / "cuda/errors.c").read_text())
    assert constants and errors
    lines = [f"#include <{name}.h>" for name in ("cuda", "cufftXt", "nvrtc")]
    for name, value in [*constants, *(entry[::-1] for entry in errors)]:
        lines.append(f'_Static_assert((long)({name}) == {value}, "{name}");')
    run(toolkit, ["cc", "-fsyntax-only", "-xc"], "\n".join(lines))


def embedded_kernel(toolkit):
    """The text that copy.c hands to NVRTC."""
    text = run(toolkit, ["cc", "-E", "-P", "-xc"], '#include "cuda/copy.c"')
    literals = re.search(r"source\[\] =(.*?\"\\n\")\s*;", text, re.S)[1]
    parts = re.findall(r'"((?:[^"\\]|\\.)*)"', literals)
    return "".join(parts).encode().decode("unicode_escape").encode()


def test_nvrtc_compiles_the_kernel_for_every_target_without_a_warning(toolkit):
    nvrtc = ctypes.CDLL(str(toolkit.nvrtc))
    count, size = ctypes.c_int(), ctypes.c_size_t()
    assert nvrtc.nvrtcGetNumSupportedArchs(ctypes.byref(count)) == 0
    known = (ctypes.c_int * count.value)()
    assert nvrtc.nvrtcGetSupportedArchs(known) == 0
    source = embedded_kernel(toolkit)

    def fetch(program, what):
        assert getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size)) == 0
        content = ctypes.create_string_buffer(size.value)
        assert getattr(nvrtc, f"nvrtcGet{what}")(program, content) == 0
        return content.raw

    for target in [*(f"sm_{number}" for number in known), f"compute_{max(known)}"]:
        program = ctypes.c_void_p()
        assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"k.cu", 0, None, None) == 0
        # Without --no-cache NVRTC would start the driver in this process.
        options = [f"--gpu-architecture={target}".encode(), b"--no-cache"]
        if toolkit.major >= 13 and target not in ("sm_90", f"sm_{max(known)}"):  # quicker
            options.append(b"--Ofast-compile=max")
        status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * 3)(*options))
        assert (target, status, fetch(program, "ProgramLog")) == (target, 0, b"\0")
        image = fetch(program, "CUBIN" if target.startswith("sm") else "PTX")
        assert b"copy_float" in image and b"copy_double" in image
        assert nvrtc.nvrtcDestroyProgram(ctypes.byref(program)) == 0
