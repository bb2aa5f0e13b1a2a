"""The sections of a report on how its forecasts are made, and on their track record."""

from collections.abc import Iterator, Sequence

from ...base.errors import LogcastError
from ...models.registry import MODELS
from ...service.analysis import Analysis
from ...service.backtests import get_cached_track_record
from ...service.diagnostics import check_residuals, diagnose_stationarity
from ...service.explanation import compute_arima_growth, explain_forecast
from ...service.fitting import fit_arima
from ...service.forecasts import compute_forecast
from ..charts.diagnostics import build_residual_chart, build_stationarity_chart
from ..tables import TextTable
from ..tables import model as tables
from ..tables.comparison import tabulate_scores_by_horizon
from ..tables.report import thin_rows
from ..text import model as model_text
from ..text import record as record_text
from ..text.context import describe_subject, join_sentences
from ..text.r_script import format_r_script
from .document import Section


def build_record_sections(analysis: Analysis) -> Iterator[Section]:
    """Quote the track record only if it is already computed, because a backtest costs many forecasts."""
    if record := get_cached_track_record(analysis):
        table = tabulate_scores_by_horizon(analysis, record)
        yield Section(
            "Track record",
            record_text.describe_coverage(analysis, record),
            join_sentences(record_text.describe_errors(record), _describe_basis(analysis)),
            table=table,
            excerpt=thin_rows(table),
            footnote=join_sentences(*record_text.list_caveats(analysis, record)),
        )


def build_appendix(analyses: Sequence[Analysis]) -> Iterator[Section]:
    """A single series also gets its diagnostic charts. The portfolio has no model of its own."""
    members, regressors, coefficients, basis = {}, {}, {}, _describe_basis(analyses[0])
    analyses = [analysis for analysis in analyses if not analysis.is_portfolio]
    arima_sections: list[Section] = []
    for adjusted in analyses:
        analysis = adjusted.without_adjustments().with_settings(units="level")
        forecast = compute_forecast(analysis)
        members[analysis] = tables.tabulate_members(forecast)
        regressors[analysis] = tables.tabulate_regressors(explain_forecast(forecast))
        if MODELS[analysis.method].uses_arima:
            try:
                coefficients[analysis] = tables.tabulate_coefficients(fit_arima(analysis))
                arima_sections += _build_arima_sections(analysis, basis, has_charts=len(analyses) == 1)
            except LogcastError as error:
                arima_sections.append(Section(f"{describe_subject(analysis)}: ARIMA", str(error)))
    yield from _build_combined_section("Members", "The forecast combines these models.", basis, members)
    yield from _build_combined_section(
        "Regressors", "The forecast includes these effects.", basis, regressors
    )
    yield from arima_sections
    yield from _build_combined_section(
        "ARIMA coefficients", "ARIMA on its own has these estimates.", basis, coefficients
    )


def _build_arima_sections(analysis: Analysis, basis: str, has_charts: bool) -> Iterator[Section]:
    model = fit_arima(analysis)
    has_noise = not model.fit.is_deterministic
    yield Section(
        f"{describe_subject(analysis)}: {model.description}",
        join_sentences(model_text.describe_arima(analysis, model, compute_arima_growth(analysis)), basis),
        cards=model_text.build_fit_cards(model),
        chart=build_residual_chart(analysis, model, check_residuals(analysis))
        if has_charts and has_noise
        else None,
        r_script=format_r_script(model) if has_noise else "",
    )
    if has_charts:
        report = diagnose_stationarity(analysis)
        finding = " ".join([report.recommendation.headline, model_text.relate_to_correlograms(model)])
        yield Section("Stationarity", finding, chart=build_stationarity_chart(analysis, report))


def _build_combined_section(
    name: str, finding: str, basis: str, by_analysis: dict[Analysis, TextTable]
) -> Iterator[Section]:
    if rows := [
        [analysis.series.name, *row] for analysis, table in by_analysis.items() for row in table.rows
    ]:
        headings, _, text_columns = next(iter(by_analysis.values()))
        table = TextTable(["Series", *headings], rows, [0, *(column + 1 for column in text_columns)])
        yield Section(name, finding, basis, table=table)


def _describe_basis(analysis: Analysis) -> str:
    return "This is about the nominal series, with no scenario." * (
        analysis != analysis.without_adjustments()
    )
