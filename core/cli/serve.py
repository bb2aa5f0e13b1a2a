"""The dashboard's launcher: the only module of this package that imports Streamlit."""

import ctypes
import platform
import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from streamlit.web import cli

_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
_M_ARENA_MAX = -8  # from glibc's malloc.h


class _CoreAlias(MetaPathFinder, Loader):
    """Resolves the pages' `core.*` imports to the installed package, so that each module loads once."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.partition(".")[0] == "core" else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(
            module.__name__.replace("core", _PACKAGE_DIRECTORY.name, 1)
        )


def serve_dashboard(streamlit_options: list[str]) -> int:
    # With an arena for each thread, glibc would keep hundreds of MB of freed memory.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    app_directory = _PACKAGE_DIRECTORY.parent
    if _PACKAGE_DIRECTORY.name != "core":
        app_directory = _PACKAGE_DIRECTORY / "_app"
        sys.meta_path.insert(0, _CoreAlias())
    cli.main(
        ["run", str(app_directory / "app.py"), *streamlit_options], prog_name="logcast", standalone_mode=False
    )
    return 0
