"""The ways in which a date and a time of day are written, and the format that reads each."""

import re

import polars as pl

from crossward.sources.tabular.cells import blanked

OFFSET = r"(?:Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?)"
ZONE = rf"(?:{OFFSET}|[A-Z]{{2,4}}T|[A-Za-z]+(?:/[A-Za-z_-]+)+)"
DIGITS_ONLY = r"(?:19|2[0-2])\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"  # a date, as in HL7
MONTH = "(?:[A-Za-z]{3}|June|July|[A-Za-z]{5,9})"
USUAL = (  # needs no rewriting, which is slow
    rf"^(?:\d+[-/.]\d+[-/.]\d+|\d\d?[- ]?{MONTH}[- ]?\d+|{MONTH} \d\d?,? \d{{4}})"
    rf"[T :]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?(?: ?{OFFSET})?$"
)
DATE = r"(\d+[-/. ]+\w+[-/. ]+\d+|[A-Za-z]+[-/ ]\d+[-/, ]+\d+|\d\d?[A-Za-z]{3}\d+|\d{8})"
REWRITES = {  # in order, toward one of DATES, a space, and one of CLOCKS
    r"\s+": " ",
    r"^'|'$| ?\([^)]*\)$|\[[^]]*\]$": "",
    r"([+-]00:?00) UTC$": "${1}",
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ": "",
    r"(?i)(\d)(?:st|nd|rd|th)\b(?: of)?": "${1}",
    r"(?i)\b(sep)t\b\.?|\b(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)\.( )": "${1}${2}${3}",
    r"^(\d{4}) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일] ?": "${1}-${2}-${3} ",
    r"(?i)(\d) ?([ap])\.? ?m\b\.?": "${1} ${2}M",
    r"(?i),? (?:at|@|-) |, (\d\d?(?:[:.h]\d\d| [AP]M))": " ${1}",
    r"^([A-Za-z]+ \d+) (\d+:[\d:.]+(?: [AaPp]M)?)( \S+)? (\d{4})$": "${1} ${4} ${2}${3}",
    rf"^(\d\d?:[\d:]+(?: [AaPp]M)?),? {DATE}$": "${2} ${1}",
    rf"^({DIGITS_ONLY})(\d{{4}})": "${1} ${2}",
    rf"^{DATE}[Tt :_-](\d\d)(\d\d)(\d\d)\b": "${1} ${2}:${3}:${4}",
    rf"^{DATE}[Tt _](\d\d)(\d\d)(\d\d)Z": "${1} ${2}:${3}:${4}Z",
    rf"^{DATE}[Tt _](\d\d)(\d\d)($|[ Z+-])": "${1} ${2}:${3}${4}",
    rf"^{DATE}[Tt :_-](\d\d?)[:.-](\d\d)[:.](\d\d)": "${1} ${2}:${3}:${4}",
    rf"^{DATE}[Tt _](\d\d)-(\d\d)-(\d\d)$": "${1} ${2}:${3}:${4}",
    rf"^{DATE}[Tt :_](\d\d?)[:.h](\d\d)": "${1} ${2}:${3}",
    rf"^{DATE}(?:T(\d\d)$| (\d\d?)( [AaPp]M))": "${1} ${2}${3}:00${4}",
    r"( \d\d?:\d\d:\d\d)[,:](\d+)": "${1}.${2}",
    r"(?i) ?(?:hrs?|h|uhr)$| $": "",
}
DATES = {  # {0} and {1} are the day and the month, in the file's order
    r"\d{4}([-/.])\d\d?\1\d\d?": r"%Y\1%m\1%d",
    r"\d{4}([- /])[A-Za-z]{3,9}\1\d\d?": r"%Y\1%B\1%d",
    r"\d\d?\.\d\d?\.\d{4}": "%d.%m.%Y",
    r"\d\d?\.\d\d?\.\d\d": "%d.%m.%y",
    r"\d\d?([-/])\d\d?\1\d{4}": r"{0}\1{1}\1%Y",
    r"\d\d?([-/])\d\d?\1\d\d": r"{0}\1{1}\1%y",
    r"\d\d?(\.? |[-/.]?)[A-Za-z]{3,9}(,? |[-/.]?)\d{4}": r"%d\1%B\2%Y",
    r"\d\d?([- /.]?)[A-Za-z]{3,9}\1\d\d": r"%d\1%B\1%y",
    r"[A-Za-z]{3,9}([- /])\d\d?(,? |[-/,])\d{4}": r"%B\1%d\2%Y",
    r"\d{8}": "%Y%m%d",
}
CLOCKS = {
    "": "",
    r"([T :])\d\d?:\d\d": r"\1%H:%M",
    r"([T :])\d\d?:\d\d:\d\d(?:\.\d+)?": r"\1%H:%M:%S%.f",
    r"([T :])\d\d?:\d\d [AaPp]M": r"\1%I:%M %p",
    r"([T :])\d\d?:\d\d:\d\d(?:\.\d+)? [AaPp]M": r"\1%I:%M:%S%.f %p",
}


def tidied(words: pl.Series) -> pl.Series:
    """Rewrite the rarer spellings as usual ones."""
    rare = blanked(words, words.str.contains(USUAL)).drop_nulls().unique()
    if rare.is_empty():
        return words
    tidy = rare.str.normalize("NFKC")
    for pattern, replacement in REWRITES.items():
        tidy = tidy.str.replace_all(pattern, replacement)
    return words.replace(rare, tidy)


def format_of(word: str) -> str:
    """The format that reads a tidied time, or nothing."""
    for date, date_form in DATES.items():
        if day := re.match(date, word, re.ASCII):
            for clock, clock_form in CLOCKS.items():
                if time := re.fullmatch(clock, word[day.end() :], re.ASCII):
                    form = day.expand(date_form) + time.expand(clock_form)
                    return form if re.search("[A-Za-z]{4}", word) else form.replace("%B", "%b")
    return ""


def day_month_order(words: pl.Series) -> str | None:
    """The order that these dates must have, if any of them shows it."""
    if words.dtype != pl.String:
        return None
    if words.str.contains(r"(?:^|\s)(1[3-9]|2\d|3[01])[-/]\d\d?[-/]").any():
        return "day_first"
    month_first = words.str.contains(r"(?:^|\s)\d\d?[-/](1[3-9]|2\d|3[01])[-/]").any()
    return "month_first" if month_first else None
