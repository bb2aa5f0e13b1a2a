"""Number and date formats, matched against a cell's shape: its text with every digit replaced by 0."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from .column_patterns import MONTH_NUMBERS

BLANK, MISSING, NUMBER, DATE, PART, TEXT = range(6)  # a PART is a month, quarter or half without its year
NUMBERED_PART = re.compile(r"(?:k?w|wk|week|p|period)\s?00?", re.IGNORECASE)  # TEXT, since keys look alike

_SIGN = "[-+−–]"
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł)"
_GROUPING = " '’\u00a0\u202f\u2009"
_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12}
_SCALES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_NUMBER = re.compile(
    rf"""(?:\([a-z]\)\s*|{_CURRENCY}\s*(?=\())?
    (?P<open>\(\s*)? (?P<sign>{_SIGN}\s*)? (?P<unit>{_CURRENCY}\s*|)
    (?P<inner_sign>{_SIGN})? (?P<digits>[.,]?0(?:[0.,{_GROUPING}]*0)?\.?) (?P<exp>[eE][-+]?0+|)
    (?P<scale>[kmbBT]|\s?(?:[KM]|mn|bn|thousand|million|billion)|) \s*(?:%|{_CURRENCY})?
    (?(open)\s*\)%?) (?P<minus>-)?
    \s*(?P<flag>[A-Za-z]{{1,3}}|\(\w{{1,3}}\)|\[\w{{1,3}}\]|[*†‡¹²³]+)?""",
    re.VERBOSE,
)
_DIGITS = {
    mark: re.compile(rf"(0{{1,3}}([{other}{_GROUPING}]0{{2,3}})*[{other}{_GROUPING}]000|0*)([{mark}]0*)?")
    for mark, other in (".,", ",.")
}
_PLAIN = re.compile(r"-?0+(\.0+)?([eE][-+]?0+)?")

_WEEKDAYS = "mon|tue|wed|thu|fri|sat|sun|die|mit|don|fre|sam|son|lun|mar|mer|mié|jeu|jue|ven|vie|sáb|dim|dom"
_QUARTERS = "q|t|qtr|quarter|quartal|trim|trimestre|kwartaal|kvartal"
_FRAGMENTS = {
    "YEAR": r"(?P<year>0000)",
    "ANYYEAR": r"'?(?P<year>0000|00)",
    "MONTH": r"(?P<part>00?)",
    "NAME": r"(?P<name>[^\W\d_]{3,10})\.?",
    "DAY": r"(?P<day>00?)(?:st|nd|rd|th|er|\.)?",
    "WEEKDAY": rf"(?:(?:(?:{_WEEKDAYS})[a-z]*|mo|di|mi|do|fr|sa|so)\.?,?\s|(?:week\s[a-z]+|w/?[bce])\s)?",
    "QUARTER": rf"(?:{_QUARTERS}|kw?)\.?\s?(?P<part>00?)",
    "NTHQUARTER": rf"(?P<part>0)(?:st|nd|rd|th|er|[eº°.])?\s?(?:{_QUARTERS})\.?",
    "ROMAN": r"(?P<roman>i{1,3}|iv)",
    "FISCAL": r"(?:fy\s?)?",
    "FISCALYEAR": r"(?:fy\s?)?(?P<year>0000|(?<=fy)00)",
    "WEEK": r"w(?:eek|k)?\s?(?P<week>00?)",
    "HALF": r"(?:h|s|half)\s?0?(?P<part>0)",
    "CLOCK": r"(?:(?:t|:|,?\s+)(?P<hour>00?):(?P<minute>00)(?::00(?:[.,]0+)?)?\s?"
    r"(?:(?:(?P<am>a)|(?P<pm>p))\.?m\.?)?\s?(?P<zone>[a-z]{0,5}(?:[-+]00:?(?:00)?)?))?",
    "SEP": r"(?:[-/\s,:_.]{0,2}|\sde\s)",
}
_SUFFIX = (  # a footnote's mark, or the last day of a range
    r"(?:\s?(?:[*†¹²³]+|\(\w{1,4}(?:\sto\s\w{3,4})?\)|\[\w{1,6}\]|[pre])"
    r"|\s?(?:[-–/]|to)\s?(?:0000-00-00|00?[./ ]\w{1,9}[./ ]0000))?"
)

# Months in the period (0 for a day or a week), and its pattern. `first` and `second` are a day and a
# month in an order that only the whole column shows.
_DATE_FORMATS = (
    (0, r"{WEEKDAY}x?{YEAR}[-/. ] ?{MONTH}[-/. ] ?(?P<day>00?)\.?{CLOCK}(?:\s[a-z]{{3}})?"),
    (0, r"{WEEKDAY}(?P<first>00?)[-/.]\s?(?P<second>00?)[-/.]\s?{ANYYEAR}{CLOCK}"),
    (0, r"{WEEKDAY}{DAY}{SEP}{NAME}{SEP}{ANYYEAR}{CLOCK}"),
    (0, r"{WEEKDAY}{NAME}{SEP}{DAY}[-/\s,]{{1,2}}{ANYYEAR}{CLOCK}"),
    (0, r"{YEAR}{SEP}{NAME}{SEP}{DAY}"),
    (0, r"{YEAR}(?:年|-?m){MONTH}(?:月|-?d)(?P<day>00?)日?"),
    (0, r"{FISCALYEAR}{SEP}{WEEK}"),
    (0, r"{WEEK}[-/\s,]{{1,2}}{FISCALYEAR}"),
    (1, r"{FISCALYEAR}{SEP}(?:mm?|p|period\s){MONTH}"),
    (1, r"{YEAR}(?:[-/:_ 年]|\. ){MONTH}月?"),
    (1, r"x{YEAR}\.{MONTH}"),
    (1, r"(?:[mp]?|period\s){MONTH}[-/\s]{YEAR}"),
    (1, r"{NAME}(?:\squarter|\sqtr)?{SEP}{ANYYEAR}"),
    (1, r"{YEAR}{SEP}{NAME}"),
    (1, r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\s?(?:[-–]|to)\s?{NAME}{SEP}{YEAR}"),
    (1, r"(?P<year>00)-{NAME}"),
    (3, r"{FISCAL}{ANYYEAR}{SEP}{QUARTER}"),
    (3, r"{YEAR}{SEP}{NTHQUARTER}"),
    (3, r"{QUARTER}{SEP}{FISCAL}{ANYYEAR}"),
    (3, r"{NTHQUARTER}{SEP}{FISCAL}{ANYYEAR}"),
    (3, r"{YEAR}[-/: ]{ROMAN}"),
    (6, r"{YEAR}{SEP}{HALF}"),
    (6, r"{HALF}{SEP}{YEAR}"),
    (12, r"(?:x|y|yr|fy?|cy)\s?{YEAR}"),
    (12, r"{YEAR}(?:\s?\[yr0000\]|jj00)"),
    (12, r"(?:fy\s?)?{YEAR}[-/–](?P<end_year>0000|00)"),
    # Parts of a year, whose year is in another cell.
    (1, r"{NAME}"),
    (1, r"m{MONTH}"),
    (3, r"{QUARTER}"),
    (3, r"{NTHQUARTER}"),
    (3, r"{ROMAN}"),
    (6, r"{HALF}"),
)
_DATE_PATTERNS = [
    (months, re.compile(pattern.format_map(_FRAGMENTS) + _SUFFIX, re.IGNORECASE))
    for months, pattern in _DATE_FORMATS
]
_ROMAN_QUARTERS = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_DATE_PREFILTER = re.compile(r"0000|00[-/. ]?[a-z]|[-/.\s'a-z]00|^[\w. ]{1,13}(?:$|[*(\[])", re.IGNORECASE)
_DATE_PREFIXES = {*MONTH_NUMBERS, *_WEEKDAYS.split("|"), "wee", "per", "qua", "tri", "kwa", "kva", "hal"}
_IDENTIFIER = re.compile(r"(?:[a-z]+-?0[0-]*){4}", re.IGNORECASE)
_MISSING = re.compile(
    r"[-–—.…*_?/x]+|[$€£]\s*-|-\s*€|:\s?[a-z@]{0,3}|#.*[!?]|<\s?0|[-+]?inf(inity)?"
    r"|\(?(#?n[./]?[ad]\.?|nan|nat|null|none|nil|missing|<na>)\)?|[(\[][a-z][)\]]",
    re.IGNORECASE,
)


class NumberFormat(NamedTuple):
    span: tuple[int, int]  # of the digits, with their separators and exponent
    marks: str  # the decimal marks under which the digits are well formed
    separators: str  # the characters between the digits
    sign: int
    scale: float
    is_weak_scale: bool  # `1.2m` may be millions, or carry a flag or a unit
    is_plain: bool  # float() accepts it

    @property
    def is_ambiguous(self) -> bool:
        """Whether the value depends on the decimal mark, as that of 1,234 does."""
        return len(self.marks) == 2 and any(mark in self.separators for mark in self.marks)


class DateFormat(NamedTuple):
    months: int  # in the period; 0 for a day or a week
    spans: dict[str, tuple[int, int]]  # of each field
    part: int  # the number of the month or quarter, where a word gives it; otherwise 1


@lru_cache(maxsize=4096)
def _match_number_format(shape: str) -> NumberFormat | None:
    match = _NUMBER.fullmatch(shape)
    if not match or (match["flag"] or "").lower() in MONTH_NUMBERS:
        return None
    digits, exponent, currency, scale = (match[name].strip() for name in ("digits", "exp", "unit", "scale"))
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    if len(marks) == 2 and (exponent or currency in ("$", "£")):
        marks = "," if exponent and "," in digits else "."
    span, separators = (match.start("digits"), match.end("exp")), "".join(sorted(set(digits) - {"0"}))
    is_negative = match["open"] or (match["sign"] or match["inner_sign"] or match["minus"] or "+")[0] != "+"
    sign, factor = -1 if is_negative else 1, _SCALES.get(scale.lower(), 1.0)
    is_weak, is_plain = scale in ("m", "b") and not currency, bool(_PLAIN.fullmatch(shape))
    return NumberFormat(span, marks, separators, sign, factor, is_weak, is_plain) if marks else None


def match_number_formats(shapes: list[str]) -> dict[str, NumberFormat]:
    return {shape: form for shape in shapes if (form := _match_number_format(shape))}


@lru_cache(maxsize=4096)
def match_date_format(shape: str) -> DateFormat | None:
    for months, pattern in _DATE_PATTERNS if _DATE_PREFILTER.search(shape) else ():
        if match := pattern.fullmatch(shape):
            groups = {name: text.lower() for name, text in match.groupdict().items() if text}
            roman, name = groups.pop("roman", ""), groups.pop("name", "jan")
            if part := _ROMAN_QUARTERS.get(roman) or MONTH_NUMBERS.get(name):
                return DateFormat(months, {name: match.span(name) for name in groups}, part)
    return None


def classify_shape(shape: str) -> int:
    """Return the kind of cell that has this shape."""
    if not shape or len(shape) > 48:
        return TEXT if shape else BLANK
    if _MISSING.fullmatch(shape):
        return MISSING
    # A file can hold millions of names and identifiers of distinct shapes, so these skip the patterns.
    is_name = len(shape) > 3 and shape[:4].isalpha() and shape[:3].lower() not in _DATE_PREFIXES
    if is_name or _IDENTIFIER.search(shape):
        return TEXT
    number = _match_number_format(shape)
    if not (number and number.is_plain) and (date := match_date_format(shape)):
        return DATE if "year" in date.spans else PART
    return NUMBER if number else TEXT


def classify_text(text: str) -> int:
    return classify_shape(re.sub("[0-9]", "0", text.strip()))


def normalize_text(text: str) -> str:
    """Compose accents, and convert full-width digits to ASCII."""
    if text.isascii():
        return text
    composed = unicodedata.normalize("NFC", text)
    return re.sub("[＋－．／０-９]+", lambda match: unicodedata.normalize("NFKC", match[0]), composed)
