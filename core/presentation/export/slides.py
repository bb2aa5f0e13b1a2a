"""A report as 16:9 PowerPoint slides. Positions are in inches."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Inches, Pt

from ..charts.marks import BLACK, BLUE, GRAY, INARI, INARI_DARK, INARI_DEEP, INTERVAL_COLORS, LIGHT_GRAY
from ..tables import Cell, TextTable, get_cell_text
from ..tables.report import SCENARIO_CASE
from ..text.context import Card, shorten_name, shorten_text
from .document import Report, Section, clean_text
from .slide_charts import add_chart, fill_solid, parse_color

SLIDE_WIDTH, SLIDE_HEIGHT, MARGIN = 40 / 3, 7.5, 0.6
WIDTH = SLIDE_WIDTH - 2 * MARGIN
BODY_TOP, BODY_HEIGHT, CARD_WIDTH = 1.8, 4.9, 2.75
MAX_TABLE_ROWS = 14
MAX_TEXT_LINES = 30  # on a slide of assumptions
_LINE_LENGTH = 135
_TITLE_LAYOUT, _TITLE_ONLY_LAYOUT = 0, 5  # in python-pptx's template
_WHITE, _STRIPE = "#ffffff", "#f7f5f3"


def write_report(report: Report) -> bytes:
    deck = _create_deck()
    properties = deck.core_properties
    properties.title, properties.comments = shorten_text(clean_text(report.title), 250), ""
    properties.author = properties.last_modified_by = "Logcast"
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_LAYOUT])
    title_size = 36 if len(report.title) < 110 else 26
    _write_text(slide.shapes.title, [(report.title, title_size, BLACK, True)], MSO_ANCHOR.BOTTOM)
    subtitles = [(report.subtitle, 18, GRAY, False), (report.scenario_label, 18, INARI_DARK, True)]
    _write_text(slide.placeholders[1], subtitles)
    _add_rectangle(slide, (0, 6.3, SLIDE_WIDTH, SLIDE_HEIGHT - 6.3), INARI)
    for section in report.sections:
        _add_section(deck, section)
    for rows in _paginate_assumptions(report):
        slide = _add_slide(deck, "The figures rest on these data, methods and assumptions.", "", "")
        table = _add_table(slide, TextTable([], rows, (0, 1)), [1.5, WIDTH - 1.5], top=1.45, font_size=11)
        if rows[-1][0] == "Link":
            table.cell(len(rows) - 1, 1).text_frame.paragraphs[0].runs[0].hyperlink.address = report.link
    deck.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _create_deck() -> Any:
    """Adapt the template, so that slides and charts that a user adds match the others."""
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Inches(SLIDE_WIDTH), Inches(SLIDE_HEIGHT)
    del deck.element.sldSz.attrib["type"]  # the template's 4:3
    theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    colors = iter((INARI, INARI_DARK, BLUE, GRAY, INTERVAL_COLORS[50], LIGHT_GRAY, INARI_DARK, INARI_DARK))
    theme._blob = re.sub(
        r'(<a:(?:accent\d|hlink|folHlink)>\s*<a:srgbClr val=")\w+',
        lambda match: match[1] + next(colors)[1:],
        theme.blob.decode().replace('"Calibri"', '"Arial"'),
    ).encode()
    for layout in (deck.slide_master, *deck.slide_layouts):
        for shape in layout.placeholders:
            if shape.element.spPr.xfrm is not None:  # the template is 10 inches wide
                scale = SLIDE_WIDTH / 10
                shape.left, shape.width = round(scale * shape.left), round(scale * shape.width)
    cover, content = (deck.slide_layouts[index].placeholders for index in (_TITLE_LAYOUT, _TITLE_ONLY_LAYOUT))
    for shape, box in [
        (cover[0], (MARGIN, 1.4, WIDTH, 2.3)),
        (cover[1], (MARGIN, 3.9, WIDTH, 1.6)),
        (content[0], (MARGIN, 0.4, WIDTH, 0.9)),
    ]:
        shape.left, shape.top, shape.width, shape.height = map(Inches, box)
    return deck


def _add_section(deck: Any, section: Section) -> None:
    if section.chart:
        slide = _add_slide(deck, section.finding, section.subtitle, f"{section.comment} {section.footnote}")
        width = WIDTH - (CARD_WIDTH + 0.2) * bool(section.cards)
        box = list(map(Inches, (MARGIN, BODY_TOP, width, BODY_HEIGHT)))
        add_chart(slide.shapes, box, section.chart.subplots[0])
        _add_cards(slide, section.cards)
    elif table := section.excerpt or section.table:
        if len(table.rows) <= 2 and table.headings[0] == "Series":  # it fills a slide better transposed
            columns = list(zip(table.headings, *table.rows, strict=True))
            label_count = 1 + ("Case" in table.headings)
            table = TextTable(["", *map(_shorten_cell, columns[label_count - 1][1:])], columns[label_count:])
        lengths = [
            max(*(len(_shorten_cell(row[column])) for row in table.rows), min(len(heading) * 0.7, 14), 8) + 3
            for column, heading in enumerate(table.headings)
        ]
        widths = [min(WIDTH, 4 * len(lengths)) * length / sum(lengths) for length in lengths]
        font_size = max(8, min(int(1500 / sum(lengths)), (16, 14, 12)[min(2, len(table.rows) // 6)]))
        for start in range(0, len(table.rows), MAX_TABLE_ROWS):
            title, rows = section.finding + " (continued)" * bool(start), table.rows[start:][:MAX_TABLE_ROWS]
            slide = _add_slide(deck, title, section.subtitle, section.footnote)
            _add_table(slide, table._replace(rows=rows), widths, BODY_TOP + 0.05, font_size)


def _add_slide(deck: Any, title: str, subtitle: str, footnote: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY_LAYOUT])
    _write_text(slide.shapes.title, [(title, 22 if len(title) < 145 else 17, BLACK, True)], MSO_ANCHOR.MIDDLE)
    for text, size, box in [
        (subtitle, 13 if len(subtitle) < 145 else 11, (MARGIN, 1.35, WIDTH, 0.4)),
        (shorten_text(footnote, 550), 10, (MARGIN, 6.8, WIDTH - 0.7, 0.5)),
        (str(len(deck.slides)), 10, (MARGIN + WIDTH - 0.25, 7.0, 0.35, 0.3)),
    ]:
        if text:
            _write_text(slide.shapes.add_textbox(*map(Inches, box)), [(text, size, GRAY, False)])
    _add_rectangle(slide, (0, 0, SLIDE_WIDTH, 0.12), INARI)
    return slide


def _add_cards(slide: Any, cards: Sequence[Card]) -> None:
    height = min(1.25, BODY_HEIGHT / max(len(cards), 1))
    for index, (label, figure, detail) in enumerate(cards):
        box = MARGIN + WIDTH - CARD_WIDTH, BODY_TOP + index * height, CARD_WIDTH, height - 0.06
        shape, size = _add_rectangle(slide, box, _STRIPE), 22 if len(cards) < 6 else 14
        lines = [(label, 11, BLACK, False), (figure, size, INARI_DEEP, True), (detail, 10, GRAY, False)]
        _write_text(shape, lines, MSO_ANCHOR.MIDDLE)
        shape.text_frame.margin_left = Inches(0.12)


def _add_rectangle(slide: Any, box: Sequence[float], color: str) -> Any:
    shape = slide.shapes.add_textbox(*map(Inches, box))
    fill_solid(shape.fill, color)
    shape.text_frame.auto_size = MSO_AUTO_SIZE.NONE
    return shape


def _add_table(slide: Any, content: TextTable, widths: Sequence[float], top: float, font_size: int) -> Any:
    has_header = bool(content.headings)
    rows = [*[content.headings] * has_header, *content.rows]
    height = min(0.8, (BODY_HEIGHT - 0.3) / len(rows)) if has_header else 0.3
    table = slide.shapes.add_table(
        len(rows), len(widths), *map(Inches, (MARGIN, top, sum(widths), height * len(rows)))
    ).table
    table.first_row = has_header
    for column, width in enumerate(widths):
        table.columns[column].width = Inches(width)
        alignment = PP_ALIGN.LEFT if column in content.text_columns else PP_ALIGN.RIGHT
        for index, row in enumerate(rows):
            cell, is_header = table.cell(index, column), has_header and not index
            fill_solid(cell.fill, INARI_DEEP if is_header else _WHITE if index % 2 else _STRIPE)
            color = INARI_DARK if SCENARIO_CASE in row[:2] else BLACK
            text = (_shorten_cell if has_header and index else get_cell_text)(row[column])
            _write_text(cell, [(text, font_size, _WHITE if is_header else color, is_header or not column)])
            cell.vertical_anchor, cell.text_frame.paragraphs[0].alignment = MSO_ANCHOR.MIDDLE, alignment
    return table


def _shorten_cell(cell: str | Cell) -> str:
    return shorten_name(cell, 50) if isinstance(cell, str) else cell.text


def _paginate_assumptions(report: Report) -> Iterator[list[tuple[str, str]]]:
    rows: list[tuple[str, str]] = []
    line_count = 0.0
    for topic, text in [*report.assumptions, *[("Link", "Open this view in Logcast")] * bool(report.link)]:
        text = shorten_text(text, 8 * _LINE_LENGTH)
        height = 0.6 + math.ceil(len(text) / _LINE_LENGTH)  # in lines, with the cell's margins
        if line_count + height > MAX_TEXT_LINES:
            yield rows
            rows, line_count = [], 0
        rows.append((topic, text))
        line_count += height
    yield rows


def _write_text(
    shape: Any, paragraphs: Sequence[tuple[str, float, str, bool]], anchor: Any = MSO_ANCHOR.TOP
) -> None:
    """Write a paragraph for each text, size in points, color and boldness."""
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor, frame.margin_left = True, anchor, 0
    for index, (text, size, color, is_bold) in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.alignment, run = PP_ALIGN.LEFT, paragraph.add_run()
        run.text = clean_text(text)
        run.font.size, run.font.color.rgb, run.font.bold = Pt(size), parse_color(color), is_bold
