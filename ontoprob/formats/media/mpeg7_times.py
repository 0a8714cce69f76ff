"""The time points and durations of MPEG-7, as exact seconds from the beginning of the file."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import date
from fractions import Fraction
from xml.etree.ElementTree import Element

from ontoprob.formats.media.markup import Markup, words_of

_N = r"(\d{1,15})"
_POINT = re.compile(rf"(?:(\d{{4}})-(\d\d)-(\d\d))?T{_N}(?::{_N}(?::{_N}(?::{_N})?)?)?(?:F{_N})?")
_DURATION = re.compile(
    rf"(-)?P(?=.)(?:{_N}D)?T?(?:{_N}H)?(?:{_N}M)?(?:(\d{{1,15}}(?:\.\d{{1,9}})?)S)?(?:{_N}N)?(?:{_N}F)?"
)
_CURE = "Write a point as T00:01:02:12F25 and a duration as PT1M2S12N25F: 62 seconds and 12 frames of 25 a second."
_DAY = 86400

Span = tuple[Fraction | None, Fraction | None]


class Clock:
    """Of one video. Ask it about each segment after those before it, since one may count from another."""

    def __init__(self, markup: Markup, parents: dict[Element, Element], video: Element) -> None:
        self._markup, self._parents, self._video = markup, parents, video
        self._starts: dict[Element, Fraction] = {}
        self._children: dict[Element, dict[str, list[Element]]] = {}
        self._origin: Fraction | None = None
        """Where points carry a date: the moment at which the file begins."""

    def span(self, segment: Element) -> Span:
        times = segment.findall("mediatime") or segment.findall("spatiotemporallocator/mediatime")
        spans = [self._span(time, segment) for time in times or segment.findall("temporalmask/subinterval")]
        starts, ends = ([span[side] for span in spans] for side in (0, 1))
        start = min((each for each in starts if each is not None), default=None)
        if start is not None:
            self._starts[segment] = start
        return start, max((each for each in ends if each is not None), default=None)

    def _span(self, time: Element, segment: Element) -> Span:
        start = length = None
        for each in time:
            if each.tag == "mediatimepoint":
                start = self._point(each, segment)
            elif each.tag == "mediareltimepoint":
                offset = self._duration(each, words_of(each)) if "P" in words_of(each) else self._point(each, segment)
                start = self._base(each) + offset
            elif each.tag == "mediarelincrtimepoint":
                start = self._base(each) + self._counted(each)
            elif each.tag in ("mediaduration", "mediaincrduration"):
                length = self._duration(each, words_of(each)) if each.tag == "mediaduration" else self._counted(each)
        if start is None and length is not None and segment is not self._video:
            raise self._markup.error(time, "A segment has a duration and no time point.", _CURE)
        if (start or 0) < 0 or (length or 0) < 0:
            raise self._markup.error(time, "It starts before the video, or has a negative duration.", "Correct it.")
        return start, None if length is None else (start or 0) + length

    def _point(self, element: Element, segment: Element) -> Fraction:
        if not (found := _POINT.fullmatch(text := words_of(element).upper())):
            raise self._markup.error(element, f"{text[:60]!r} is not a time point.", _CURE)
        year, month, day, hours, minutes, whole, count, rate = (int(each or 0) for each in found.groups())
        time = (hours * 60 + minutes) * 60 + whole + self._fraction(element, count, rate)
        if not year:
            return time
        # Opencast writes 1970-00-00 for no date at all.
        try:
            midnight = Fraction(date(year, month or 1, day or 1).toordinal() * _DAY)
        except ValueError:
            raise self._markup.error(element, f"{text[:10]} is not a date.", _CURE) from None
        if self._origin is None:
            self._origin = midnight + (time if segment is self._video and year != 1970 else 0)
        return midnight + time - self._origin

    def _duration(self, element: Element, text: str) -> Fraction:
        if not (found := _DURATION.fullmatch(text.upper())):
            raise self._markup.error(element, f"{text[:60]!r} is not a duration.", _CURE)
        minus, days, hours, minutes, whole, count, rate = found.groups()
        time = int(days or 0) * _DAY + (int(hours or 0) * 60 + int(minutes or 0)) * 60 + Fraction(whole or 0)
        return (time + self._fraction(element, int(count or 0), int(rate or 0))) * (-1 if minus else 1)

    def _fraction(self, element: Element, count: int, rate: int) -> Fraction:
        if count and not rate:
            raise self._markup.error(element, "It counts fractions without saying how many make a second.", _CURE)
        return Fraction(count, rate or 1)

    def _counted(self, element: Element) -> Fraction:
        holder, text = self._holder(element, "mediatimeunit"), words_of(element)
        if holder is None or not re.fullmatch(rf"-?{_N}", text):
            message = "It needs a whole number, and a mediaTimeUnit on itself or on an element around it."
            raise self._markup.error(element, message, 'For 25 frames a second, give mediaTimeUnit="PT1N25F".')
        return int(text) * self._duration(holder, holder.attrib["mediatimeunit"].strip())

    def _base(self, element: Element) -> Fraction:
        """What a relative point counts from: by default, the start of the video."""
        holder = self._holder(element, "mediatimebase")
        if holder is None:
            return self._starts.get(self._video, Fraction())
        path = holder.attrib["mediatimebase"]
        if re.search("(?i)media(locator|information)", path):
            return Fraction()
        target: Element | None = holder
        for step in path.lower().split("/"):
            if target is not None:
                target = self._step(target, step)
        while target is not None and target.tag.startswith("media"):
            target = self._parents.get(target)
        if target is None or (target not in self._starts and target is not self._video):
            message = f"The mediaTimeBase {path[:80]!r} leads to no MediaLocator, and to no earlier segment's time."
            raise self._markup.error(holder, message, "Give a relative path to one, or use MediaTimePoint.")
        return self._starts.get(target, Fraction())

    def _step(self, element: Element, step: str) -> Element | None:
        """One step of a path. `Element.find` would search the whole element for each numbered one."""
        if step in (".", ".."):
            return element if step == "." else self._parents.get(element)
        if not (found := re.fullmatch(r"(?:\w+:)?(\w+)(?:\[([1-9]\d{0,8})\])?", step)):
            return None
        if element not in self._children:
            self._children[element] = defaultdict(list)
            for child in element:
                self._children[element][child.tag].append(child)
        namesakes, place = self._children[element][found[1]], int(found[2] or 1) - 1
        return namesakes[place] if place < len(namesakes) else None

    def _holder(self, element: Element | None, attribute: str) -> Element | None:
        while element is not None and attribute not in element.attrib:
            element = self._parents.get(element)
        return element
