"""The disk cache of compiled kernels, on a small package in separate processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = """
from core.base.jit import kernel
from .constants import VALUE

@kernel
def get_value():
    return VALUE
"""
SCRIPT = "from toy.kernels import get_value; print(get_value(), len(get_value.stats.cache_hits))"


@pytest.mark.slow
def test_cache_is_reused_repaired_and_replaced(tmp_path):
    def run_kernel(cache_directory=tmp_path / "cache"):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_directory), "PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-B", "-c", SCRIPT]
        output = subprocess.check_output(command, env=environment, cwd=Path(__file__).parents[2])
        return tuple(map(int, output.split()))  # the result and the number of cache hits

    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/kernels.py").write_text(KERNEL)
    (tmp_path / "toy/constants.py").write_text("VALUE = 1")
    assert run_kernel() == (1, 0)
    assert run_kernel() == (1, 1)

    (path,) = (tmp_path / "cache").rglob("*.bin")
    assert len(str(path.relative_to(tmp_path))) < 80
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert run_kernel() == (1, 0)

    (tmp_path / "toy/constants.py").write_text("VALUE = 2")
    assert run_kernel() == (2, 0)
    assert not path.parent.exists()
    assert run_kernel(tmp_path / "toy/kernels.py") == (2, 0)  # a file, so nothing can be written under it
