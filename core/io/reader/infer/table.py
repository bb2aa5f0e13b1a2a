"""The region of a sheet that holds one table, and the inference about values that both orientations share."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ....base.arrays import Floats, Ints
from ....base.errors import LogcastError
from .. import column_patterns as patterns
from ..calendars import is_irregular
from ..cells import Cells, Sheet
from ..formats import DATE, NUMBER, match_number_formats
from ..options import Alternative, AmbiguousInputError, ReadOptions, build_ambiguity, quote_text
from ..periods import Periods
from ..spec import TableSpec
from .date_format import Axis

_SENTINELS = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)


class Table(NamedTuple):
    sheet: Sheet
    options: ReadOptions
    top: int
    bottom: int
    left: int
    right: int

    @property
    def grid(self) -> Cells:
        return self.sheet.cells.select(((self.top, self.bottom),), self.left, self.right)

    def build_spec(self, axis: Axis, **fields: Any) -> TableSpec:
        options, noun = self.options, self.options.count or self.options.per
        if options.aggregate is None and (options.value_columns if options.count else options.per):
            choices = {"sum": f"Sum: the total in each {noun}", "mean": f"Mean: the average in each {noun}"}
            raise build_ambiguity(f"A {noun}'s values may be summed or averaged.", "aggregate", **choices)
        fields |= {"count": options.count, "per": options.per, "aggregate": options.aggregate}
        fields |= {"bounds": self[2:], "is_stepwise": options.irregular == "steps"}
        return TableSpec(self.sheet.name, dates=axis.spec, **fields)

    def check_regularity(self, periods: Periods, groups: Ints, event_alternatives: list[Alternative]) -> None:
        if self.options.irregular is None and is_irregular(periods, groups):
            prefix, steps = "Each value holds until the next", {"irregular": "steps"}
            monthly = steps | {"per": "month", "aggregate": "mean"}
            alternatives = [(monthly, f"{prefix}: monthly averages"), (steps, f"{prefix}: daily values")]
            alternatives += [*event_alternatives, ({"irregular": "gaps"}, "Leave gaps between the rows")]
            message = "The dates are irregular, so each row may be a change of a rate, or one event."
            raise AmbiguousInputError(message, "irregular", alternatives)

    def infer_decimal(self, block: Cells, axis: Axis) -> str:
        """Return the decimal mark of `block`, which has a row for each series or measure."""
        formats = match_number_formats(block.get_shapes(NUMBER))
        if 0 < len(credits := {shape for shape in formats if shape.lower().endswith("cr")}) < len(formats):
            cell = quote_text(block[block.match_shapes(credits.__contains__)].get_text(0))
            raise LogcastError(f"A credit such as {cell} may be positive or negative; write it with a sign.")
        marks = {form.marks for form in formats.values() if len(form.marks) == 1}
        ambiguous = {shape: form.separators for shape, form in formats.items() if form.is_ambiguous}
        if self.options.decimal or not ambiguous:
            return self.options.decimal or ("comma" if marks == {","} else "point")
        is_ambiguous, separators = block.match_shapes(ambiguous.__contains__), set(ambiguous.values())
        as_decimals, as_thousands = ("comma", "point") if separators == {","} else ("point", "comma")
        # Integers in the same row show the magnitude: 950 suits 1.020 as thousands, 100 suits 101.250.
        is_integer = block.match_shapes(lambda shape: shape in formats and not formats[shape].separators)
        is_mixed = ((block.kinds != NUMBER) | is_integer | is_ambiguous).all(axis=1) & is_ambiguous.any(
            axis=1
        )
        ratios = []
        for row in np.flatnonzero(is_mixed & is_integer.any(axis=1))[:100]:
            values = np.abs(block[row].to_numbers(as_decimals))
            if (integers := values[is_integer[row] & (values > 0)]).size:
                ratios.append(np.median(integers) / max(values[is_ambiguous[row]].min(), 1))
        ratio = np.median(ratios or 0)
        if len(marks) == 1 and (ratio <= 100 or marks != separators):
            return "comma" if marks == {","} else "point"
        if len(marks) < 2 and len(separators) == 1:
            texts = block[is_ambiguous].to_arrow()
            if pc.any(pc.match_substring_regex(texts, r"^\D*0[.,]")).as_py():
                return as_decimals
            if ratio > 100 and not marks:
                return as_thousands
            if ratio < 5 and (mark := self._infer_locale_mark(axis, texts, "".join(ambiguous))):
                return mark
        example = block[is_ambiguous][:1]
        cell = quote_text(example.get_text(0))
        point, comma = (f"{example.to_numbers(mark)[0]:.12g}" for mark in ("point", "comma"))
        choices = {"point": f"Decimal point: {cell} is {point}", "comma": f"Decimal comma: {cell} is {comma}"}
        raise build_ambiguity(f"The number {cell} may mean {point} or {comma}.", "decimal", **choices)

    def _infer_locale_mark(self, axis: Axis, texts: Any, shapes: str) -> str | None:
        """Return the decimal mark of `texts`, all like 1.234 or all like 1,234, if the locale settles it."""
        dates, delimiter = axis.grid[axis.rows[:500], axis.spec.column], self.sheet.delimiter
        is_continental = self.grid[:5, :50].match_shapes(patterns.CONTINENTAL.matches).any()
        is_continental |= dates.get_text(0)[2:3] == "."
        if "," in shapes:
            months = " ".join(dates.get_shapes(DATE)).lower()
            is_english = axis.spec.order == "mdy" or ("may" in months and "dec" in months)
            if is_continental and delimiter == ";":  # Mexico's comma-separated files have decimal points
                return "comma"
            return "point" if is_english and delimiter == "," and not is_continental else None
        is_doubtful = is_continental or delimiter == ";" or re.search("[€$₺]|kr|zł", shapes)
        is_rounded = delimiter != "," and pc.all(pc.ends_with(texts, "0")).as_py()
        return None if is_doubtful or is_rounded else "point"

    def infer_missing_codes(self, values: Floats, names: list[str]) -> tuple[float, ...]:
        """Return the codes such as -999 that mean a missing value. `names` names each row of `values`."""
        minima, codes, stated = np.fmin.reduce(values, axis=1, initial=np.inf), [], self.options.sentinels
        for code in [code for code in _SENTINELS if code in minima and stated != "values"]:
            lines, name = values[minima == code], names[np.argmax(minima == code)]
            others = np.where(lines > code, lines, np.nan)
            low, high = np.fmin.reduce(others, axis=1), np.fmax.reduce(others, axis=1)
            is_isolated = np.mean(~(low < 0) | (low - code > high - low)) >= 0.5
            # A real value is seldom far from all others, and seldom recurs exactly.
            is_remote = code <= -999 and not (low - code < 5 * (high - low)).any()
            evidence = is_remote + int(np.sum(lines == code) >= 3) - patterns.SIGNED.matches(name)
            if stated or (is_isolated and evidence > 0):
                codes.append(code)
            elif is_isolated and not evidence:
                message = f"The value {code} in {quote_text(name)} may be real or mean a missing value."
                choices = {"values": f"{code} is a real value", "missing": f"{code} is a missing value"}
                raise build_ambiguity(message, "sentinels", **choices)
        return tuple(codes)
