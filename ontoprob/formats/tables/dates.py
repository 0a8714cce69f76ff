"""Dates and times as people and spreadsheets write them."""

from __future__ import annotations

import polars as pl

from ontoprob.graph.vocabulary import XSD

EXAMPLES = {
    XSD.date: "1998-06-21",
    XSD.dateTime: "1998-06-21 18:30",
    XSD.dateTimeStamp: "1998-06-21T18:30:00+02:00",
    XSD.gYearMonth: "1998-06",
    XSD.gYear: "1998",
    XSD.time: "18:30",
}

_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
)
_MONTHS = {
    spelling: number
    for names in _NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:4], name[:3], str(number), f"{number:02}")
    if spelling != "jui"
}
_CLOCK = (
    r"(?:^|t|,? +)(?<hour>[0-9]{1,2}):(?<minute>[0-5][0-9])(?::(?<second>[0-5][0-9](?:\.[0-9]+)?))? ?(?<half>[ap]m)?"
    r" ?(?<zone>z|utc|[+-][01][0-9]:?[0-5][0-9])?$"
)
_YEAR, _MONTH, _DAY = "(?<year>[0-9]{4})", "(?<month>[0-9]{1,2})", "(?<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_WORD, _GAP = r"(?<month>\p{L}+)", "[-/., ]+"
_DAY_ZERO = pl.date(1899, 12, 30)
"""Spreadsheets count days from here."""
_MAC_DAY_ZERO = "1904-01-01"
"""Some workbooks count from here instead, and so give a time this date."""


def lexicals(texts: pl.Series, datatype: str, order: str, *, is_stated: bool) -> pl.Series:
    """Each text as the datatype writes it, or null. `order`, "dmy" or "mdy", is how to read 01/02/2024.

    01.02.2024 has the day first unless the other order `is_stated`.
    """
    text = pl.col("text")
    frame = texts.str.to_lowercase().alias("text").to_frame()
    if datatype == XSD.gYear:
        year = text.str.replace("−", "-").str.extract(r"^(-?[0-9]{3,4})(?:\.0+)?$").cast(pl.Int32)
        return frame.select(pl.when(year < 0).then(pl.lit("-")).otherwise(pl.lit("")) + _padded(year.abs(), 4))[:, 0]
    # Five digits are a count of days, from 1927 on. Fewer could be a year.
    days = text.str.extract(r"^([1-7][0-9]{4}(?:[.,][0-9]+)?)$").str.replace(",", ".").cast(pl.Float64)
    moment = _DAY_ZERO.cast(pl.Datetime) + pl.duration(seconds=(days * 86400).round().cast(pl.Int64))
    frame = frame.select(text=pl.coalesce(moment.dt.strftime("%Y-%m-%d %H:%M:%S"), text))
    frame = frame.select(text.str.extract_groups(_CLOCK).struct.unnest(), text=text.str.replace(_CLOCK, ""))

    forms = [_YEAR + _GAP + month + _GAP + _DAY for month in (_MONTH, _WORD)]
    forms += ["(?<year>[12][0-9]{3})(?<month>[0-9]{2})(?<day>[0-9]{2})"]
    forms += [_GAP.join(parts) for parts in ((_DAY, _WORD, _YEAR), (_WORD, _DAY, _YEAR))]
    forms += [] if is_stated else [r"\. ?".join((_DAY, _MONTH, _YEAR))]
    forms += [_GAP.join((_DAY, _MONTH, _YEAR) if order == "dmy" else (_MONTH, _DAY, _YEAR))]
    if datatype == XSD.gYearMonth:
        forms += [_GAP.join(parts) + "(?<day>)" for m in (_MONTH, _WORD) for parts in ((_YEAR, m), (m, _YEAR))]
    found = [frame["text"].str.extract_groups(rf"^{form}\.?$").struct.unnest() for form in forms]
    frame = frame.with_columns(
        pl.coalesce(each[part] for each in found).alias(part) for part in ("year", "month", "day")
    )
    month = pl.col("month").replace_strict(_MONTHS, default=None, return_dtype=pl.Int32)
    day = pl.col("year") + "-" + _padded(month, 2) + "-" + _padded(pl.col("day").replace("", "1"), 2)
    day = pl.when(day.str.to_date("%Y-%m-%d", strict=False).is_not_null()).then(day)

    hour, half = pl.col("hour").cast(pl.Int32), pl.col("half")
    hour = pl.when(half.is_null()).then(hour).when(hour <= 12).then(hour % 12 + 12 * (half == "pm"))
    clock = _padded(pl.when(hour < 24).then(hour), 2) + ":" + pl.col("minute") + ":" + pl.col("second").fill_null("00")
    clock = pl.when(pl.col("hour").is_null()).then(pl.lit("00:00:00")).otherwise(clock)
    zone = pl.col("zone").str.replace("z|utc", "Z").str.replace("([0-9]{2})([0-9]{2})", "$1:$2")
    written = {
        XSD.date: pl.when(clock == "00:00:00").then(day),
        XSD.dateTime: day + "T" + clock + zone.fill_null(""),
        XSD.dateTimeStamp: day + "T" + clock + zone,
        XSD.gYearMonth: pl.when(day.str.ends_with("-01")).then(day.str.head(7)),
        XSD.time: pl.when(text.is_in(["", _MAC_DAY_ZERO])).then(clock + zone.fill_null("")),
    }
    return frame.select(written[datatype]).to_series()


def _padded(number: pl.Expr, width: int) -> pl.Expr:
    return number.cast(pl.String).str.zfill(width)
