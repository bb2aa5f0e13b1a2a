"""Numba decorators for the numerical kernels, and the disk cache of their machine code.

Numba's own cache misses edits to a kernel's callees in other files, uses paths that can exceed the Windows
limit, and imports the whole compiler (and scipy.linalg) before loading a kernel. This one does none of those.
"""

import hashlib
import os
import pickle
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import caching, cgutils, codegen, compiler, runtime, serialize
from numba.extending import intrinsic
from platformdirs import user_cache_path

# With NumPy's error model, division by zero gives inf or NaN, which the optimizers treat as a failed step.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_BASE_DIRECTORY = Path(__file__).parent
_loaded_directories: set[Path] = set()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It may use routines and constants of its own package only."""
    dispatcher = numba.njit(function, **_OPTIONS)
    dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. Its arguments and result may be `Float64x8`."""
    dispatcher = numba.njit(function, no_cpython_wrapper=True, pipeline_class=_RoutineCompiler, **_OPTIONS)
    return cast(Function, dispatcher)


@intrinsic  # type: ignore[untyped-decorator]
def borrow_arrays(_: Any, tuple_type: Any) -> Any:
    """Return a kernel's tuple argument with arrays that skip atomic reference counting in every call."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        value = arguments[0]
        for index, item_type in enumerate(tuple_type):
            if isinstance(item_type, numba.types.Array):
                field = context.data_model_manager[item_type].get_field_position("meminfo")
                value = builder.insert_value(value, cgutils.voidptr_t(None), [index, field])
        return value

    return tuple_type(tuple_type), emit


class _RoutineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only linked into kernels, and optimized and translated to machine code there.

    Numba would repeat both steps at every level of calls, which doubles the compilation time.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _RoutineCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx  # a copy for this function
        self.state.library = _RoutineLibrary(context.codegen(), function.__name__)
        # A routine's entry point is never called. It is only a key, and must be a distinct built-in method.
        context.get_executable = lambda *_: object().__sizeof__
        return super().compile_extra(function)


def is_cache_cold(package: str = "arima") -> bool:
    """Return whether the next call into `package` will have to compile its kernels."""
    directory = get_cache_directory(_BASE_DIRECTORY.parent / package)
    return directory not in _loaded_directories and not any(directory.glob("*.bin"))


@cache
def get_cache_directory(package_directory: Path) -> Path:
    """Return ROOT/PACKAGE-DIGEST. ROOT is under NUMBA_CACHE_DIR, or else in the user's cache directory."""
    paths = [*sorted(package_directory.glob("*.py")), _BASE_DIRECTORY / "jit.py", _BASE_DIRECTORY / "simd.py"]
    environment = repr((sys.version, numba.__version__, numba.config.BOUNDSCHECK)).encode()
    digest = hashlib.sha256(environment + b"".join(path.read_bytes() for path in paths)).hexdigest()
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("logcast", appauthor=False))
    # Machine code refers to modules by name, so a checkout (core) and a wheel (logcast) cannot share it.
    return root / "kernels" / f"{__name__.partition('.')[0]}.{package_directory.name}-{digest[:12]}"


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """One file per kernel, signature and processor type. A file that cannot be read is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _get_path(self, signature: Any, codegen: Any) -> Path:
        directory = get_cache_directory(Path(self._function.__code__.co_filename).parent)
        key = repr((self._function.__module__, signature, codegen.magic_tuple()))
        return directory / f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:8]}.bin"

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._get_path(signature, context.codegen())
        _loaded_directories.add(path.parent)
        try:
            payload = zlib.decompress(path.read_bytes())  # verifies a checksum
        except OSError, zlib.error:
            return None
        runtime.rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # embeds addresses that are valid in this process only
            return
        path = self._get_path(signature, result.codegen)
        for directory in path.parent.parent.glob(f"{path.parent.name.rpartition('-')[0]}-*"):
            if directory != path.parent:
                shutil.rmtree(directory, ignore_errors=True)
        with suppress(OSError):  # without a writable directory, each process compiles for itself
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path = path.with_name(uuid.uuid4().hex)
            temporary_path.write_bytes(zlib.compress(serialize.dumps(result._reduce()), 1))
            temporary_path.replace(path)
