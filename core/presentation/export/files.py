"""Saving a report, for the command line and Python."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from urllib.parse import urlencode

from ...base.errors import LogcastError
from ...base.limits import MAX_COMPARED
from ...service.analysis import Analysis
from ...service.settings import format_query_parameters
from ...service.tables import MessageLog
from . import REPORT_FORMATS, build_report, write_report

LOCAL_SERVER_URL = "http://localhost:8501/"


def validate_output(output: Path, *inputs: object) -> None:
    """Reject `output` before any work is done. `inputs` are the paths that it must not replace."""
    if output.suffix[1:].lower() not in REPORT_FORMATS:
        raise LogcastError(
            f"Invalid output “{output.name}”. Expected a name that ends in .html, .xlsx or .pptx."
        )
    if not output.parent.is_dir():
        raise LogcastError(f"Cannot write “{output}”: there is no directory “{output.parent}”.")
    for path in inputs:
        if (
            isinstance(path, str | PathLike)
            and Path(path).exists()
            and output.exists()
            and output.samefile(path)
        ):
            raise LogcastError(f"The output “{output}” is also an input. Choose another name.")


def save_report(analyses: Sequence[Analysis], is_selection: bool, output: Path, log: MessageLog) -> None:
    """Write the report on `analyses`. Unless `is_selection`, they are all of the data's series."""
    first = analyses[0]
    keys = tuple(analysis.series.key for analysis in analyses if not analysis.is_portfolio)
    if is_selection and len(keys) > MAX_COMPARED:
        raise LogcastError(f"A report covers at most {MAX_COMPARED} series, but {len(keys)} are selected.")
    settings = replace(first.settings, series=first.series.key, compare=keys if len(keys) > 1 else ())
    if not is_selection and (settings.weights or len(keys) > MAX_COMPARED):
        settings = replace(settings, series=None, compare=())
    analysis = Analysis.from_settings(first.dataset, settings)
    if not settings.series and not settings.weights:
        log.add_warnings(
            f"The report covers {analysis.series.name}. Set series to choose up to {MAX_COMPARED}."
        )
    report = build_report(analysis, _build_link(analysis))
    log.add_warnings(*report.warnings)
    _replace_file(output, write_report(report, output.suffix[1:].lower()))


def _build_link(analysis: Analysis) -> str:
    """Return no link if an input is a file, which a server cannot open."""
    settings = analysis.pin_settings()
    if not analysis.dataset.key or any(isinstance(value, Path) for value in vars(settings).values()):
        return ""
    query = format_query_parameters(replace(settings, data=analysis.dataset.key))
    return f"{LOCAL_SERVER_URL}?{urlencode(query, safe=',:')}"


def _replace_file(path: Path, content: bytes) -> None:
    """A failed write leaves an existing file as it was."""
    target = path.resolve()
    temporary = target.with_name(f".logcast-{secrets.token_hex(8)}.tmp")
    try:
        temporary.touch(target.stat().st_mode if target.exists() else 0o666, exist_ok=False)
        temporary.write_bytes(content)
        temporary.replace(target)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise LogcastError(f"Cannot write “{path}”: {error.strerror}.") from None
