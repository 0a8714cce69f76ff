"""What a table's rows are, and what each column says of them."""

from __future__ import annotations

import re
import shlex
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches

from ontoprob.errors import Fault, FileError
from ontoprob.formats.tables.keys import key, singulars, stem, words
from ontoprob.formats.tables.literals import NO_VALUE
from ontoprob.formats.tables.ontology import Ontology, Property
from ontoprob.formats.tables.options import TableOptions
from ontoprob.formats.tables.sheets import Sheet, quoted
from ontoprob.graph.vocabulary import RDF, RDFS, SKOS

_ID = {"id", "identifier", "iri", "uri"}
_ID |= {kind + number for kind in ("inventory", "inv", "accession", "catalogue") for number in ("number", "no", "nr")}
_ORDER = {"order", "position", "sequence", "seq"}
_CONFIDENCE = {"confidence", "conf", "probability", "certainty", "score"}
_SOURCE = {"source", "detector", "annotator"}
_CLASS = {"class", "type", "rdftype"}
_PLAIN = {
    **dict.fromkeys(("label", "name", "title", "rdfslabel"), RDFS.label),
    **dict.fromkeys(("comment", "description", "note", "remark", "rdfscomment"), RDFS.comment),
    **dict.fromkeys(("altlabel", "skosaltlabel", "alternativename", "othername"), SKOS.altLabel),
    **dict.fromkeys(("preflabel", "skospreflabel"), SKOS.prefLabel),
}
_MOST_GUESSES = 50
"""Of the columns that match nothing, how many are compared with every property."""
_BACKWARD = r"\b(follows|previous|prev|after|predecessor|preceded|continued|continues)\b"
_FORWARD = r"\b(precedes|next|before|successor|followed|continued by)\b"


@dataclass
class Layout:
    sheet: Sheet
    class_: int | None = None
    id: str | None = None
    properties: dict[str, Property] = field(default_factory=dict)
    order: str | None = None
    groups: list[str] = field(default_factory=list)
    link: Property | None = None
    """Leads from a row to the one before it, or to the one after if `is_forward`."""
    is_forward: bool = False
    confidences: dict[str, str] = field(default_factory=dict)
    """For a column, that of its confidences. `sources` is alike."""
    sources: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each with a reason, if there is more to say than that no property has its name."""


def chosen(names: Collection[str], sheet: Sheet, header: str) -> str | None:
    """The one of an option's column names that means this column."""
    spellings = [*(key(table + header) for table in sheet.names), key(header)]
    found = (name for spelling in spellings for name in names if key(name) == spelling)
    # A name that is spelt just as another column is means only that one.
    return next((name for name in found if _column_spelled(name, sheet) in (None, header)), None)


def _column_spelled(name: str, sheet: Sheet) -> str | None:
    return next((each for each in (name, name.partition(".")[2]) if each in sheet.cells), None)


def option(name: str, *parts: str) -> str:
    """An option as it can be pasted into a shell."""
    return f"--{name} {shlex.quote('='.join(parts))}"


def language_of(header: str) -> str | None:
    """`el` of "motto@el" and of "name (el)". After other headers, brackets hold a unit."""
    header = unicodedata.normalize("NFKC", header)
    found = re.search(r"@([a-z]{2,3}(?:-[a-z0-9]{1,8})*)$", header.lower())
    found = found or (re.search(r"[(\[]([a-z]{2})[)\]]$", header.lower()) if key(stem(header)) in _PLAIN else None)
    return found[1] if found else None


def is_known(header: str, ontology: Ontology, options: TableOptions) -> bool:
    """Whether a text looks like a header."""
    given = [name for names in (options.columns, options.ids, options.order) for name in names]
    return bool(
        key(header) in {*_ID, *_ORDER, *_CONFIDENCE, *_CLASS, *_PLAIN}
        or any(key(header) in (key(name), key(name.partition(".")[2]) or None) for name in given)
        or any(ontology.properties_named(stem(header), loosely=loosely) for loosely in (False, True))
        or ontology.properties_named(header)
    )


class Planner:
    def __init__(self, sheet: Sheet, ontology: Ontology, options: TableOptions) -> None:
        self._sheet, self._ontology, self._options = sheet, ontology, options
        self._layout = Layout(sheet)
        self._free = list(sheet.cells)
        """The columns that have no role yet."""

    def plan(self) -> Layout:
        """Raises `FileError` wherever there are two readings."""
        layout, options = self._layout, self._options
        layout.left_out = dict.fromkeys(self._take(options.skip), "as asked")
        layout.id = self._one(self._take(options.ids), "name the rows", "id")
        layout.order = self._one(self._take(options.order), "order the rows", "order")
        confidences = self._take(options.confidences)
        for header in self._sheet.cells:
            if name := chosen(options.columns, self._sheet, header):
                layout.properties[header] = self._given_property(options.columns[name])
        self._take(options.columns)
        layout.class_ = self._class()
        self._find_id()
        self._match_properties()
        self._find_order()
        self._find_confidences(confidences)
        layout.left_out |= {h: self._why_not(h, may_guess=n < _MOST_GUESSES) for n, h in enumerate(self._free)}
        return layout

    def _given(self, names: Collection[str]) -> list[str]:
        return [header for header in self._sheet.cells if chosen(names, self._sheet, header)]

    def _take(self, names: Collection[str]) -> list[str]:
        taken = self._given(names)
        self._free = [header for header in self._free if header not in taken]
        return taken

    def _one(self, headers: list[str], job: str, name: str) -> str | None:
        if len(headers) > 1:
            message = f"{' or '.join(map(quoted, headers))} could {job}."
            cure = f"Choose one, as in {option(name, f'{self._sheet.names[0]}.{headers[0]}')}"
            raise FileError(self._sheet.fault("ambiguous-column", message, cure))
        return headers[0] if headers else None

    def _given_property(self, name: str) -> Property:
        ontology = self._ontology
        named = ontology.properties_named(name) or ontology.properties_named(name, loosely=True)
        plain = [ontology.terms[_PLAIN[name]]] if name in _PLAIN else []
        return ontology.property(ontology.resolve(name, [each.term for each in named] or plain))

    def _class(self) -> int | None:
        """By option; else by the name of the table or of a column, if the columns agree; else by their domains."""
        sheet, ontology = self._sheet, self._ontology
        for table in (*sheet.names, ""):
            for name, class_ in self._options.classes.items():
                if key(name) == key(table):
                    return ontology.resolve(class_, ontology.classes_named(class_))
        matches = {header: found for header in self._free if (found := self._by_name(header))}
        matches |= {header: [given] for header, given in self._layout.properties.items()}
        sure = {header: found[0] for header, found in matches.items() if len(found) == 1 and found[0].domain}
        domains = tuple(union for each in sure.values() for union in each.domain)
        # A list of rhythms has a column "rhythm" too, which names its rows and says nothing of bars.
        for header in list(sure) if len(sure) == 1 else ():
            is_title = any(key(header) in singulars(word) for name in sheet.names for word in words(name))
            is_list = is_title and header == next(iter(sheet.cells)) and sheet.cells[header].is_unique().all()
            if is_list and header in self._free and len(named := ontology.classes_named(header)) == 1:
                return named[0]
        for name in sheet.names:
            if len(named := ontology.classes_named(name)) == 1 and (
                not sure
                or any(ontology.may_be(named[0], each.domain) for each in sure.values())
                or any(self._by_range(header, named[0]) for header in self._free)
            ):
                return named[0]
        narrowest = ontology.narrowest(domains)
        if narrowest is None and any(not ontology.may_be(min(union), domains) for union in domains if len(union) == 1):
            # A column such as "dance type" may still be meant by its range, for the class of the other columns.
            fitting = {
                class_
                for class_ in frozenset().union(*domains)
                if all(ontology.is_within(class_, p.domain) or self._by_range(h, class_) for h, p in sure.items())
            }
            if len(fitting) == 1:
                return fitting.pop()
            said = "; ".join(f"{quoted(h)} is said of {ontology.listed(p.domain[0])}" for h, p in sure.items())
            cure = f"Say what a row is, as in {option('class', sheet.names[0], ontology.names.short(min(domains[0])))}"
            raise FileError(sheet.fault("ambiguous-class", f"The columns describe different things: {said}.", cure))
        return narrowest

    def _names_rows(self, header: str) -> bool:
        """Whether a header is the word for the rows themselves, as "step" or "step id" is in a table of steps."""
        class_, word = self._layout.class_, stem(header)
        kinds = self._ontology.above(class_) if class_ is not None else frozenset()
        is_of_table = any(key(word) in singulars(name) for name in self._sheet.names)
        return is_of_table or bool(kinds.intersection(self._ontology.classes_named(word)))

    def _find_id(self) -> None:
        layout, cells = self._layout, self._sheet.cells
        own = [h for h in self._free if self._names_rows(h) and cells[h].count() and not self._fitting(h)]
        for header in own:
            if words(header)[-1] == "name":
                layout.properties[header] = self._ontology.property(self._ontology.terms[RDFS.label])
        stated = [h for h in self._free if self._names_rows(h) and self._data_property(h)]
        counts = [h for h in own + stated if words(h)[-1] != "id" and self._counts(h)]
        has_whole = any(self._is_whole(each) for header in self._free for each in self._candidates(header))
        if layout.order is None and counts and has_whole and self._links():
            layout.order = self._one(counts, "order the rows", "order")
        if layout.id is None:
            plain = [header for header in self._free if key(header) in _ID and cells[header].count()]
            own = [header for header in own if header != layout.order and header not in layout.properties]
            if any(key(header) in ("name", "title", "label") for header in cells):
                # Beside a name, "dance" in a table of dances is more likely the kind of dance.
                own = [h for h in own if words(h)[-1] == "id" or self._ontology.classes_named(stem(h))]
            likeliest = [h for h in plain if key(h) == "id"] or plain or [h for h in own if words(h)[-1] == "id"] or own
            layout.id = self._one(likeliest, "name the rows", "id")
        # A column may name or order the rows, and be a property as well.
        for header in filter(None, [layout.id if layout.id in self._free else None, layout.order]):
            if named := self._data_property(header):
                layout.properties.setdefault(header, named)
        self._free = [header for header in self._free if header not in (layout.id, layout.order, *layout.properties)]

    def _counts(self, header: str) -> bool:
        """A slip in one cell must not make ids of the numbers, as rows with one id may become one individual."""
        cells = self._sheet.cells[header].drop_nulls()
        is_count = cells.str.contains(r"^\d+(\.0+|(\.\d+)?[eE]\+?\d+)?$")
        is_restarted = 2 * is_count.sum() > len(cells) and cells.filter(is_count).is_duplicated().any()
        return is_count.any() and (is_restarted or (is_count | cells.str.contains(NO_VALUE)).all())

    def _data_property(self, header: str) -> Property | None:
        named = self._fitting(header)
        return named[0] if len(named) == 1 and named[0].datatype else None

    def _by_name(self, header: str) -> list[Property]:
        ontology, bare = self._ontology, header.partition("@")[0]
        names = [bare, *singulars(stem(bare)), re.sub(r"(?<![\s_])[\s_]++\d+$", "", bare)]
        exact = next(filter(None, map(ontology.properties_named, names)), [])
        plain = [ontology.property(ontology.terms[_PLAIN[one]]) for one in map(key, names) if one in _PLAIN][:1]
        loose = next(filter(None, (ontology.properties_named(name, loosely=True) for name in names)), [])
        return exact or [each for each in loose if each.datatype] or plain or loose

    def _fitting(self, header: str) -> list[Property]:
        class_ = self._layout.class_
        named = [each for each in self._by_name(header) if self._ontology.may_be(class_, each.domain)]
        return [each for each in named if class_ and self._ontology.is_within(class_, each.domain)] or named

    def _by_range(self, header: str, class_: int | None) -> list[Property]:
        """The properties of the class that lead to what the header names."""
        ontology, found = self._ontology, list[Property]()
        if class_ is None or not (targets := ontology.classes_named(stem(header))):
            return found
        own = [p for p in ontology.properties.values() if p.domain and p.range and ontology.is_within(class_, p.domain)]
        for target in targets:
            exact = [each for each in own if ontology.narrowest(each.range) == target]
            # "Performer" may mean "performed by" as well as "led by". But an upper ontology's properties lead anywhere.
            wider = {term for each in exact for term in ontology.above(each.term, RDFS.subPropertyOf)}
            vocabulary = ontology.terms.text(target).removesuffix(ontology.local_name(target) + ">")
            near = [each for each in own if each.iri.startswith(vocabulary) and each not in exact]
            found += exact + [p for p in near if (p.term in wider if exact else ontology.may_be(target, p.range))]
        return found

    def _candidates(self, header: str) -> list[Property]:
        ontology, cells = self._ontology, self._sheet.cells[header]
        if key(header) in _CLASS and not ontology.properties_named(header):
            kinds = cells.drop_nulls().unique().head(len(ontology.classes) + 1)
            if key(header) != "type" or all(map(ontology.classes_named, kinds)):
                return [ontology.property(ontology.terms[RDF.type])]
        return self._fitting(header) or (
            [] if self._names_rows(header) else self._by_range(header, self._layout.class_)
        )

    def _match_properties(self) -> None:
        faults: list[Fault] = []
        for header in self._free:
            found = self._candidates(header) if self._sheet.cells[header].count() else []
            if len(found) == 1:
                self._layout.properties[header] = found[0]
            elif found:
                message = f"It could be {self._ontology.listed(each.term for each in found)}."
                cure = f"Choose one, as in {option('column', header, found[0].name)}, or {option('skip', header)}"
                faults.append(self._sheet.fault("ambiguous-column", message, cure, header))
        if faults:
            raise FileError(*faults)
        self._free = [header for header in self._free if header not in self._layout.properties]

    def _links(self) -> list[Property]:
        """The nearest properties that put two rows in sequence; those that look back, if there are any."""
        ontology, class_ = self._ontology, self._layout.class_
        between = [
            each
            for each in ontology.properties.values()
            if class_ is not None and not each.datatype and ontology.is_within(class_, (*each.domain, *each.range))
        ]
        found = [each for each in between if self._says(each, _BACKWARD) or self._says(each, _FORWARD)]
        found = [each for each in found if ontology.narrowest(each.domain) == class_] or found
        return [each for each in found if not self._says(each, _FORWARD)] or found

    def _says(self, property_: Property, pattern: str) -> bool:
        return bool(re.search(pattern, " ".join(words(self._ontology.local_name(property_.term)))))

    def _is_whole(self, property_: Property) -> bool:
        wordings = self._ontology.wordings(property_)
        return not property_.datatype and any(re.search(r" of$|^(in|during|belongs)\b", each) for each in wordings)

    def _find_order(self) -> None:
        layout, sheet, options = self._layout, self._sheet, self._options
        if layout.order is None and self._links():
            stated = [h for h, each in layout.properties.items() if each.datatype and self._counts(h)]
            headers = [h for h in self._free if sheet.cells[h].count()] + stated
            found = [h for h in headers if _ORDER & {key(h), key(stem(h)), *words(h)[-1:]}]
            layout.order = self._one(found, "order the rows", "order")
        if layout.order is None:
            return
        name = options.order.get(chosen(options.order, sheet, layout.order) or "")
        links = [self._given_property(name)] if name else self._links()
        if len(links) != 1:
            named = self._ontology.listed(each.term for each in links) or "No property that is named like 'follows'"
            cure = f"Name the property, as in {option('order', layout.order, links[0].name if links else 'PROPERTY')}"
            message = f"{named} could link each row to the one before it."
            raise FileError(sheet.fault("ambiguous-column", message, cure, layout.order))
        layout.link, layout.is_forward = links[0], self._says(links[0], _FORWARD)
        layout.groups = self._given(options.groups)
        if not layout.groups:
            wholes = [header for header, each in layout.properties.items() if self._is_whole(each)]
            layout.groups = list(filter(None, [self._one(wholes, "tell the sequences apart", "group")]))
        self._free = [header for header in self._free if header not in (layout.order, *layout.groups)]

    def _about(self, header: str, roles: set[str]) -> list[str] | None:
        """The columns that "tempo confidence" or "confidence" may be about; None if the header is not of that kind."""
        rest = [word for word in words(stem(header)) if word not in roles]
        if len(rest) == len(words(stem(header))) or not self._sheet.cells[header].count():
            return None
        subject = key("".join(word for word in rest if word not in ("of", "in", "for")))
        return [each for each in self._layout.properties if subject in ("", key(each))] or None

    def _find_confidences(self, given: list[str]) -> None:
        layout, sheet, options = self._layout, self._sheet, self._options
        for header in [*given, *(each for each in self._free if self._about(each, _CONFIDENCE))]:
            name = options.confidences.get(chosen(options.confidences, sheet, header) or "")
            found = self._given([name]) if name else self._about(header, _CONFIDENCE) or list(layout.properties)
            found = [each for each in found if each in layout.properties]
            if len(found) > 1:
                found = [h for h in found if layout.properties[h].iri not in _PLAIN.values() and h not in layout.groups]
                found = [each for each in found if layout.properties[each].is_uncertain] or found
            if len(found) != 1 or found[0] in layout.confidences:
                about = " or ".join(map(quoted, found))
                message = (
                    f"It could be about {about}." if len(found) > 1 else "It has no column of its own to be about."
                )
                cure = f"Say which, as in {option('confidence', header, found[0] if found else 'COLUMN')}"
                raise FileError(
                    sheet.fault("ambiguous-column", message, f"{cure}, or {option('skip', header)}", header)
                )
            layout.confidences[found[0]] = header
        for value in layout.confidences:
            found = [header for header in self._free if value in (self._about(header, _SOURCE) or ())]
            found = [header for header in found if key(header) not in _SOURCE] or found
            if source := self._one(found, "be the source; the other must be left out", "skip"):
                layout.sources[value] = source
        self._free = [h for h in self._free if h not in (*layout.confidences.values(), *layout.sources.values())]

    def _why_not(self, header: str, *, may_guess: bool) -> str:
        ontology, class_ = self._ontology, self._layout.class_
        if not self._sheet.cells[header].count():
            return "it is empty"
        if named := self._by_name(header):
            return f"{named[0].name} is said of {ontology.listed(frozenset().union(*named[0].domain))}"
        if not may_guess:
            return ""
        fitting = [each for each in ontology.properties.values() if ontology.may_be(class_, each.domain)]
        names = {key(ontology.local_name(each.term)): each.name for each in fitting}
        near = get_close_matches(key(header), names, n=1, cutoff=0.75)
        return f"for {names[near[0]]}, give {option('column', header, names[near[0]])}" if near else ""
