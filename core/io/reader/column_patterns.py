"""Patterns of the column names that reveal a column's role, and the names of months."""

import re
from functools import lru_cache

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}


class NamePattern:
    """A regular expression over a name's lowercase words, joined by single spaces."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def matches(self, name: str) -> bool:
        return self._pattern.search(_normalize_name(name[:200])) is not None


@lru_cache(maxsize=8192)
def _normalize_name(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def _match_whole(words: str) -> NamePattern:
    prefix = "((calendar|fiscal|financial|retail|pay|ref|reference|obs|iso|epi|cdc|mmwr) ?)?"
    return NamePattern(rf"^{prefix}({words})( (no|nr|num|number|name|code|id|of year))?$")


_YEAR = "year|years|yr|yyyy|fy|jahr|année|annee|año|ano|anno|jaar|år"
_QUARTER = "quarter|qtr|quartal|trimestre|kwartaal|kvartal"
_MONTH = "month|mon|mo|mm|monat|mois|mes|mese|maand|mês|månad|måned"
_WEEK = "week|wk|woche|semaine|semana"
_DAY = "day|dd|tag|jour|día|dia"
_DATE = "date|dates|datetime|timestamp|datum|fecha|yyyymm|yyyymmdd|yearmonth|ds"
_UNITS = "|".join([_YEAR, _QUARTER, _MONTH, _WEEK, _DAY])
_PERIOD = "period|periods|time|periode|période|periodo|zeit"

QUARTER = _match_whole(_QUARTER + "|q")
MONTH = _match_whole(_MONTH)
WEEK = _match_whole(_WEEK + "|kw|kalenderwoche")
DAY = _match_whole(f"({_DAY})(?! of year)|day of month")
DAY_OF_YEAR = _match_whole("doy|day of year")
PERIOD = _match_whole(_PERIOD + "|half|semester")
DATE = NamePattern(rf"\b({_DATE})\b")
CALENDAR = _match_whole(_UNITS + "|period|weekday|day of (week|month|year)")
TIME = NamePattern(rf"\b({_DATE})\b|^(\w+ )?({_UNITS}|{_PERIOD})( \w+)?$")
TIME_WORD = NamePattern(rf"^({_DATE}|{_UNITS}|{_PERIOD})$")
REVISED = NamePattern(r"\b(updated?|released?|revised|vintage|realtime|modified|published|extracted)\b")
OFFSET = NamePattern(rf"^(nth |n )?({_DAY}|week|month)s?( (index|offset|n|no|number|since .*))?$|^offset$")
ELAPSED, NTH = NamePattern(r"\b(since|offset)\b"), NamePattern(r"\b(nth|n)\b")
CONTINENTAL = NamePattern(
    r"\b(datum|jahr|monat|periode|umsatz|absatz|menge|anzahl|fecha|año|mes|ventas|anno|mese|vendite|ricavi"
    r"|jaar|maand|omzet|aantal|ano|mês|vendas|receita|dato|år|salg|periodo|tarih|tanggal|bulan)\b"
)
FREQUENCY = NamePattern(r"^freq(uency)?\b")

TITLE = NamePattern(r"^title$")
SERIES = NamePattern(r"^(series|unique id|key)$")
_AREA = "state|region|country|city|metro|geo|area|place|location"
KEY = NamePattern(rf"\b(series|id|key|name|ticker|symbol|{_AREA})\b")
CODE = NamePattern(r"(\b|(?<=region))(id|code|fips|zip|zipcode|cbsa|geoid|key|sku)$|^series$")
NOTE = NamePattern(r"\b(warnings?|notes?|footnotes?|remarks?|comments?)\b")
FLAG = NamePattern(r"\b(flags?|status|quality|conf)\b")
UNIT = NamePattern(r"\b(units?|uom|currency|freq|frequency|source|scale|decimals|dataflow|structure)\b")
PERCENT = re.compile(r"%|Pct|Percent\b|(?i:(?<![a-z])(percent(age)?|per cent|pct|prozent)(?![a-z]))")
VALUE = NamePattern(r"^(obs )?value$")
AMOUNT = NamePattern(r"\b(amounts?|total|sales|revenue|value|cost|spend|quantity|qty)\b")
EVENT = NamePattern(r"^(invoice|order|transaction|receipt|ticket)( (id|no|number|ref))?$")
TOTAL = NamePattern(r"^((grand|sub|monthly|daily|weekly) ?)?(totals?|sum|summe|gesamt|totaal)\b|\btotal$")
SIGNED = NamePattern(
    r"\b(profit|loss|net|change|balance|earnings|income|margin|flow|result|pnl|p l|ebitda?|surplus|deficit"
    r"|gewinn|ergebnis|saldo|resultado|résultat)\b"
)
PAGE = NamePattern(r"\bpage \d|\bcont(inued|d)?$")
ROW_NUMBER = NamePattern(r"^(|unnamed \d+|index|x|row|rownames|no|n|id|column \d+)$")
