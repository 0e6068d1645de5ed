"""Show the process's `threads` option to threadpoolctl as the size of a pool."""

from typing import Any

import fftmod
from fftmod import _core
from fftmod._import_hook import when_imported


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # before version 3.2
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "fftmod"
        filename_prefixes = ("_core.",)
        check_symbols = ("fftmod_marker",)  # other packages have a _core too

        def get_num_threads(self) -> int | None:
            # Not a `config.options` block's value, which would be restored to the whole process.
            return _core.process_options()[1]

        def set_num_threads(self, num_threads: int) -> None:
            fftmod.config.set_options(threads=max(1, min(num_threads, _core.MAX_THREADS)))

        def get_version(self) -> str:
            return fftmod.__version__

    threadpoolctl.register(Controller)


when_imported("threadpoolctl", _register)
