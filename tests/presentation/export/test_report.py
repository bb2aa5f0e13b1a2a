import io
import re
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pptx
import pytest

import core as logcast
from core.presentation.export import build_report, select_report_series, write_report
from core.service.backtests import compute_track_record
from core.service.fitting import fit_arima
from tests.factories import build_analysis, build_panel_series, build_series, open_analysis

ADVERSE = "fed-2026-severely-adverse"
STRESS_OPTIONS = (
    "--method",
    "drift",
    "--paths",
    "200",
    "--prices",
    "real",
    "--weights",
    "CA:2,TX:1",
    "--scenario",
    ADVERSE,
)
HOSTILE_NAMES = ("=1+2", "</script><b>&amp;\x07", "http://localhost/x")


def read_sheet(workbook, name):
    headings, *rows = workbook[name].iter_rows(min_row=4, values_only=True)
    return [dict(zip(headings, row, strict=True)) for row in rows[:-2]]


def test_workbook_numbers_equal_commands(command, tmp_path):
    assert command.run("report", *STRESS_OPTIONS, "--output", tmp_path / "paper.xlsx")[0] == 0
    workbook = openpyxl.load_workbook(tmp_path / "paper.xlsx")
    for sheet, name, heading, column, scale in [
        ("Forecast", "forecast", "80% low", "lo80", 1),
        ("Calendar years", "annual", "Median", "median", 100),
        ("Risk", "risk", "Peak-to-trough fall, 1 in 20", "drawdown_95", 100),
    ]:
        rows = [
            row
            for row in read_sheet(workbook, sheet)
            if (row["Series"], row["Case"]) == ("Portfolio", "Hypothetical scenario")
        ]
        expected = command.read_table(name, *STRESS_OPTIONS, "--series", "Portfolio")[column]
        np.testing.assert_allclose([scale * row[heading] for row in rows], expected)
    assert read_sheet(workbook, "Forecast")[0]["Period"] == datetime(2026, 7, 1)
    assert all("Hypothetical" in workbook[name]["A2"].value for name in workbook.sheetnames[:-1])
    assumptions = dict(workbook["Assumptions"].iter_rows(values_only=True))
    assert "release 2026Q2" in assumptions["Data"]
    assert "vintage=2026Q2" in assumptions["Link"]


def test_slides_have_native_charts_of_forecast():
    analysis = open_analysis(series="TX", scenario=ADVERSE, paths=200)
    report = build_report(analysis)
    deck = pptx.Presentation(io.BytesIO(write_report(report, "pptx")))
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    assert [slide.shapes.title.text for slide in deck.slides][1:-1] == [
        section.finding for section in report.sections
    ]
    areas, lines = next(
        shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart
    ).plots
    expected = logcast.forecast(analysis.dataset, "TX", method="drift").to_frame()
    assert next(series.values[-12:] for series in lines.series if series.name == "Median") == pytest.approx(
        expected["median"]
    )
    edges = np.cumsum([series.values[-12:] for series in areas.series], axis=0)
    np.testing.assert_allclose(edges[[0, 1, -2, -1]].T, expected[["lo95", "lo80", "hi80", "hi95"]])
    labels = {series.name.partition(":")[0]: series.values[-1] for series in lines.series}
    assert [labels["80% low"], labels["80% high"]] == pytest.approx(list(expected[["lo80", "hi80"]].iloc[-1]))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "AZ OH"),
        ({"series": "OH"}, "OH AZ"),
        ({"series": "TX"}, "TX AZ OH"),
        ({"compare": ("FL",)}, "FL"),
    ],
)
def test_report_on_portfolio_covers_its_holdings(settings, expected):
    all_series, _ = select_report_series(open_analysis(weights=(("AZ", 2), ("OH", 1)), **settings))
    assert [series.key for series in all_series] == [*expected.split(), "Portfolio"]


def test_report_holds_arima_diagnostics_and_track_record():
    analysis = build_analysis(
        *build_panel_series(1, 40), method="arima", order=(1, 1, 0), horizon=2, paths=100
    )
    record, fit = compute_track_record(analysis), fit_arima(analysis).fit
    report = build_report(analysis)
    page = write_report(report, "html").decode()
    for text in ("residuals and roots", "variogram, ACF and PACF", "Arima(y, order = c(1, 1, 0)", "AICc"):
        assert text in page
    workbook = openpyxl.load_workbook(io.BytesIO(write_report(report, "xlsx")))
    estimates = [row["Estimate"] for row in read_sheet(workbook, "ARIMA coefficients")]
    assert estimates == pytest.approx(fit.coefficients)
    coverages = [row["80% coverage"] for row in read_sheet(workbook, "Track record")]
    assert coverages == pytest.approx(record.by_horizon.means["coverage80"])


def test_intermittent_demand_is_reported_by_its_total():
    report = build_report(build_analysis(build_series(np.tile([0, 0, 0, 0, 0, 0, 7.0], 12)), paths=100))
    assert not {"Summary", "Risk"} & {section.name for section in report.sections}
    assert report.sections[0].table.rows[0][2].value == pytest.approx(12, abs=2)  # 12 quarters at 1 each


def test_changes_name_their_base_when_horizon_is_not_whole_years():
    report = build_report(open_analysis(weights=(("AZ", 2), ("OH", 1)), horizon=6, paths=100))
    findings = {section.name: section.finding for section in report.sections}
    assert all("from 2025 Q4 to 2027 Q4" in findings[name] for name in ("Side by side", "Holdings"))


def list_parts(content):
    """Yield the text of each part of an Office file, including those of embedded workbooks."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            if name.endswith(".xlsx"):
                yield from list_parts(archive.read(name))
            elif name.endswith((".xml", ".rels")):
                yield archive.read(name).decode()


def test_names_stay_text_and_other_series_stay_private():
    *named, private = (
        replace(series, key=key)
        for series, key in zip(build_panel_series(4, 40), (*HOSTILE_NAMES, "confidential"), strict=True)
    )
    report = build_report(build_analysis(*named, private, method="drift", paths=100, compare=HOSTILE_NAMES))
    for extension in ("xlsx", "pptx"):
        text = "".join(list_parts(write_report(report, extension)))
        assert "=1+2" in text
        assert not re.search('<f[ >]|TargetMode="External"|confidential', text)
    assert not re.search("</script><b>|confidential", write_report(report, "html").decode())


@pytest.mark.parametrize("values", [np.full(12, 5.0), np.sin(np.arange(30)) * 1e-7, np.arange(9) * 1e15])
def test_degenerate_series_get_every_format(values):
    series = build_series(values, first="1850-01-01")
    report = build_report(build_analysis(series, method="arima", horizon=1, paths=100))
    assert write_report(report, "html")
    assert read_sheet(openpyxl.load_workbook(io.BytesIO(write_report(report, "xlsx"))), "Forecast")[0][
        "Median"
    ]
    assert len(pptx.Presentation(io.BytesIO(write_report(report, "pptx"))).slides) > 4


def test_failed_write_keeps_existing_file(command, tmp_path, monkeypatch):
    data, output = command.write_file(build_panel_series(1, 30)), tmp_path / "paper.xlsx"
    output.write_text("earlier")

    def write_part(path, content):
        path.write_text("partial")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_part)
    with pytest.raises(logcast.LogcastError, match="No space left"):
        logcast.report(data, output=output, method="drift")
    assert output.read_text() == "earlier"
    assert not list(tmp_path.glob(".logcast*"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("paper.pdf", "ends in .html"), ("absent/paper.html", "no directory"), ("data.xlsx", "also an input")],
)
def test_invalid_output_is_rejected(command, tmp_path, name, message):
    data = command.write_file(build_panel_series(1, 30), "data.xlsx")
    status, _, stderr = command.run("report", data, "--output", tmp_path / name)
    assert status
    assert message in stderr
