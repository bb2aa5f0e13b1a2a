"""Number formats."""

import math

UNDEFINED = "–"


def format_number(
    value: float | None, reference: float | None = None, digits: int = 4, is_signed: bool = False
) -> str:
    """Round to `digits` significant digits of `reference`, so that related numbers have the same decimals."""
    if value is None or math.isnan(value):
        return UNDEFINED
    size = abs(reference if reference and math.isfinite(reference) else value)
    if not math.isfinite(value) or abs(value) >= 1e13 or 0 < size < 1e-5:
        return f"{value:{'+' * is_signed}.{digits}g}".replace("-", "−")
    if reference is None and value == round(value):
        return format_fixed(value, 0, is_signed)
    return format_fixed(value, max(0, digits - 1 - math.floor(math.log10(size or 1))), is_signed)


def format_fixed(value: float | None, decimals: int, is_signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return UNDEFINED
    if abs(value) >= 1e13:
        return format_number(value, is_signed=is_signed)
    sign = "+" if is_signed and round(float(value), decimals) else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def format_percent(value: float, is_signed: bool = True) -> str:
    """Format a `value` that is already in percent."""
    return UNDEFINED if math.isnan(value) else format_fixed(value, int(abs(value) < 1000), is_signed) + "%"


def format_probability(probability: float) -> str:
    """A simulation cannot show that an event is impossible or certain."""
    return "under 1%" if probability < 0.005 else "over 99%" if probability >= 0.995 else f"{probability:.0%}"


def format_ordinal(rank: int) -> str:
    suffix = "th" if 10 < rank % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank:,}{suffix}"
