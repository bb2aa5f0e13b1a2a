"""Stored data survives a killed process, a full disk and a read-only data directory."""

import os
import signal
import subprocess
import sys

import pytest

from core.base.errors import LogcastError
from core.datasets import catalog, uploads
from core.datasets.storage import acquire_lock, write_atomically
from core.io.reader import ReadOptions
from tests.datasets.source_server import build_monthly_csv

PREAMBLE = """
import os, pathlib, signal, sys
from core.base.errors import LogcastError
from core.datasets import catalog, uploads
from core.io.reader import ReadOptions

def save_upload():
    uploads.save_upload("b.csv", b"year,value\\n2020,1\\n2021,2", ReadOptions())
"""
KILL_BEFORE_RENAME = """
def kill_process(temporary_path, path):
    os.truncate(temporary_path, 100)
    os.kill(os.getpid(), signal.SIGKILL)

pathlib.Path.replace = kill_process
"""
OPEN_THEN_WRITE = """
for data in sys.argv[1:]:
    print(catalog.open_dataset(data).find_series(None).values[0])
for write in (save_upload, lambda: catalog.download("fhfa")):
    try:
        write()
    except LogcastError as error:
        print(error)
"""


@pytest.mark.slow
def test_process_killed_while_writing_loses_nothing(source_server, data_directory, pytestconfig):
    def write_both(first_value):
        source_server.body = build_monthly_csv(SALES=first_value)
        return uploads.save_upload("a.csv", source_server.body, ReadOptions()), catalog.download("SALES")

    key, release = write_both(1)
    source_server.body = build_monthly_csv(SALES=2)
    for statement in ("save_upload()", "catalog.download('SALES')"):
        command = [sys.executable, "-c", PREAMBLE + KILL_BEFORE_RENAME + statement]
        assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == -signal.SIGKILL
    assert len(list(data_directory.rglob("*.unfinished"))) == 2
    assert [catalog.open_dataset(data).series[0].values[0] for data in (key, "SALES")] == [1, 1]
    assert write_both(2)[1] == f"{release}.2"
    assert list(data_directory.rglob("*.unfinished")) == []


def test_full_disk_leaves_the_old_file_and_no_temporary_file(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "cache" / "entry", b"old")
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(LogcastError, match="No space left"):
        write_atomically(tmp_path / "cache" / "entry", b"new")
    assert [path.read_bytes() for path in (tmp_path / "cache").iterdir()] == [b"old"]


def test_lock_times_out_while_held(data_directory):
    with acquire_lock("test"), pytest.raises(LogcastError, match="Timed out"), acquire_lock("test", 0.01):
        pass


@pytest.mark.slow
def test_read_only_data_directory_serves_stored_data(source_server, data_directory, pytestconfig):
    catalog.download("UNRATE")
    key = uploads.save_upload("a.csv", build_monthly_csv(north=7), ReadOptions())
    for path in (data_directory, *data_directory.rglob("*")):
        path.chmod(0o500)
    source_server.requests.clear()
    # Root ignores permissions unless it drops this capability.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*prefix, sys.executable, "-c", PREAMBLE + OPEN_THEN_WRITE, "fhfa", "UNRATE", key]
    lines = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True).splitlines()
    assert lines[:3] == ["100.0", "100.0", "7.0"]
    assert ["Cannot write to the data directory (Permission denied)" in line for line in lines[3:]] == [
        True
    ] * 2
    assert source_server.requests == []
