"""`python -m fftmod run`: run a program as Python would, with fftmod behind NumPy and SciPy."""

import builtins
import functools
import os
import pkgutil
import runpy
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader, SourcelessFileLoader
from types import ModuleType
from typing import Any

from fftmod._api.patch import patch_numpy, wrap_transforms
from fftmod._cli.report import Report
from fftmod._interop.import_hook import when_imported

_LAUNCH_PATH = sys.path.copy()  # on which fftmod was found


class _ScipyBackend:
    """fftmod.scipy_fft, imported at the first call: it may itself be what imports scipy.fft."""

    __ua_domain__ = "numpy.scipy.fft"

    def __init__(self, report: Report | None) -> None:
        self._report = report

    @functools.cached_property
    def __ua_function__(self) -> Callable[..., Any]:
        from fftmod.scipy_fft import __ua_function__ as function

        return function if self._report is None else self._report.time_scipy(function)

    def install(self, scipy_fft: Any) -> None:
        scipy_fft.set_global_backend(self, try_last=True)  # as SciPy installs its own


class _CallWhenUnpickled:
    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


def _reach_workers(spawn: Any) -> None:
    """Make multiprocessing's fresh interpreters call `_install` before they load the program."""
    original = spawn.get_preparation_data
    steps = (
        _CallWhenUnpickled(spawn.prepare, {"sys_path": _LAUNCH_PATH}),
        _CallWhenUnpickled(_install),
    )

    def get_preparation_data(name: str) -> dict[str, Any]:
        data = original(name) | {"fftmod": steps}
        if name == "ignore":  # the fork server, which would load the program before any patch
            data.pop("init_main_from_path", None)
        return data

    spawn.get_preparation_data = get_preparation_data


def _install(report: Report | None = None) -> None:
    if report is not None:
        wrap_transforms(report.time_numpy)
    patch_numpy()
    when_imported("scipy.fft", _ScipyBackend(report).install)
    when_imported("multiprocessing.spawn", _reach_workers)


def _hide_our_frames(error: BaseException) -> None:
    """Trim the traceback that Python is about to print. The exit status is left to Python too."""
    traceback, hook = error.__traceback__, sys.excepthook
    while traceback is not None and traceback.tb_frame.f_globals is globals():
        traceback = traceback.tb_next

    def show(*_: object) -> None:
        sys.excepthook = hook
        hook(type(error), error.with_traceback(traceback), traceback)

    sys.excepthook = show


def _run_module(name: str, set_argv: bool) -> None:
    # This is what the interpreter calls. runpy's public functions take `__main__` away again when
    # the program's last line has run, though its threads and exit handlers still need it.
    runpy._run_module_as_main(name, set_argv)  # type: ignore[attr-defined]


def _run_path(path: str, namespace: dict[str, Any]) -> None:
    if not sys.flags.safe_path:
        del sys.path[0]  # the working directory, put there by `python -m`
    if pkgutil.get_importer(path) is not None:  # a folder or a zip file
        sys.path.insert(0, path)
        _run_module("__main__", set_argv=False)
        return
    if not sys.flags.safe_path:
        sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    compiled = path.endswith(".pyc")
    loader = (SourcelessFileLoader if compiled else SourceFileLoader)("__main__", path)
    try:
        data = loader.get_data(path)
    except OSError as error:
        print(f"fftmod: can't open file {path!r}: {error.strerror}", file=sys.stderr)
        sys.exit(2)
    namespace.update(__file__=path, __cached__=None, __loader__=loader)
    code: Any = loader.get_code("__main__") if compiled else compile(data, path, "exec")
    exec(code, namespace)


def run(target: str, arguments: list[str], *, is_module: bool, report: bool) -> None:
    """Turn this process into ``python target arguments`` or ``python -m target arguments``."""
    _install(Report() if report else None)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    if sys.version_info < (3, 14):
        main.__annotations__ = {}
    sys.argv[:] = ["-m" if is_module else target, *arguments]
    try:
        if is_module:
            _run_module(target, set_argv=True)
        else:
            _run_path(os.path.join(os.getcwd(), target), vars(main))
    except SystemExit:
        raise
    except BaseException as error:
        _hide_our_frames(error)
        raise
