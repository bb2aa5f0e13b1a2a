"""Results of every method, which arrive one by one."""

from collections.abc import Callable

from markupsafe import Markup

from core.base.errors import LogcastError
from core.datasets import catalog
from core.models.registry import MODELS
from core.presentation.html import markup
from core.service.analysis import Analysis
from core.service.backtests import compute_track_record, get_panel_analysis
from core.service.forecasts import compute_forecast
from core.service.jobs import STOPPING, submit_job
from core.service.overview import compute_overview
from core.service.settings import Settings
from pages.shared.components import display_html
from pages.shared.job_progress import poll_jobs


def list_methods(first: str) -> list[str]:
    """Return `first`, and then the other methods from the fastest, which the registry lists last."""
    return list(dict.fromkeys([first, *reversed(MODELS)]))


def poll_methods[Result](
    label: str, function: Callable[[Analysis], Result | None], analysis: Analysis
) -> tuple[dict[str, Result], bool]:
    """Return the results so far by method, and whether all have finished. Display progress and errors."""
    methods = {MODELS[method].label: method for method in list_methods(analysis.method)}
    statuses = poll_jobs(
        label, function, {name: analysis.with_settings(method=method) for name, method in methods.items()}
    )
    names_by_error: dict[str, list[str]] = {}
    for name, status in statuses.items():
        if status.error:
            names_by_error.setdefault(status.error, []).append(name)
    display_html(
        Markup().join(
            markup.render_notice(f"{', '.join(names)}: {error}") for error, names in names_by_error.items()
        )
    )
    results = {methods[name]: status.result for name, status in statuses.items() if status.result is not None}
    return {method: results[method] for method in MODELS if method in results}, len(statuses) == len(methods)


def precompute_default_view() -> None:
    """Compute the default view, and then its backtests. A user who needs one shares the job."""
    try:
        analysis = Analysis.from_settings(catalog.open_dataset(Settings().data), Settings())
    except LogcastError:  # the page displays it
        return
    variants = [analysis.with_settings(method=method) for method in list_methods(analysis.method)]
    jobs: list[tuple[Callable[[Analysis], object], Analysis]] = [
        (compute_forecast, analysis),
        (compute_overview, analysis),
        *((compute_track_record, get_panel_analysis(variant)) for variant in variants),
    ]
    for function, argument in jobs:
        is_on_screen = function is not compute_track_record
        while submit_job(function, argument, is_on_screen=is_on_screen).is_pending and not STOPPING.wait(0.2):
            pass
