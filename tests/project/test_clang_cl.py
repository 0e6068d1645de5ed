"""How setup.py drives clang-cl, tried on Linux with a mock of Visual Studio's folders."""

import runpy
import shutil
import struct
import sys
from pathlib import Path

import pytest
from support import ROOT

CLANG = shutil.which("clang")
pytestmark = pytest.mark.skipif(sys.platform != "linux" or not CLANG, reason="needs Clang on Linux")


@pytest.mark.parametrize(("platform", "machine"), [("win-amd64", 0x8664), ("win-arm64", 0xAA64)])
def test_clang_cl_uses_its_own_headers_and_pythons_processor(
    tmp_path, monkeypatch, platform, machine
):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    setup = runpy.run_path(str(ROOT / "setup.py"))
    from distutils.ccompiler import new_compiler  # which setuptools has just provided

    microsoft, llvm = tmp_path / "VC/Tools/MSVC/14", tmp_path / "VC/Tools/Llvm/x64/bin"
    headers, programs = microsoft / "include", microsoft / "bin/HostX64/x64"
    for folder in headers, programs, llvm:
        folder.mkdir(parents=True)
    (llvm / "clang-cl").symlink_to(CLANG)
    (headers / "stdatomic.h").write_text("#error Microsoft's own does not compile as C\n")
    (headers / "only_microsoft.h").touch()

    class VisualStudio(type(new_compiler(compiler="msvc"))):
        def initialize(self):
            type(self).include_dirs = [str(headers)]
            self.cc, self._paths, self.initialized = str(programs / "cl.exe"), "", True

    compiler, source = VisualStudio(), tmp_path / "probe.c"
    source.write_text(f"#include <only_microsoft.h>\n{setup['PROBE']}")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sysconfig.get_platform", lambda: platform)
    setup["use_clang_cl"](compiler)
    (compiled,) = compiler.compile([str(source)], str(tmp_path))
    assert struct.unpack_from("<H", Path(compiled).read_bytes()) == (machine,)
