"""What a column's heading says about its contents."""

import re
from functools import lru_cache

CLUSTER_COLUMN = r"(?i)cluster(?:[_ ]?k?\d+)*"
BESIDE_CLUSTER_COLUMN = (
    r"(?i)(?:distance[_ ]to[_ ]\w+|silhouette|(?:membership|probability)\w*|uncertainty"
    r"|cluster[_ ]\w+|left[_ ]out\w*|reason)(?:_\d+)?"
)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_IDENTIFIERS = _set(
    "id ids uid uuid identifier code codice codigo código koodi tunnus zip zipcode postcode "
    "postinumero plz fips phone telephone isbn ean sku ssn rowid userid customerid seqn "
    "matricola kod kode asiakasnumero henkilötunnus kuntakoodi kundennummer"
)
_NUMBERINGS = _set("no nr nro num number numero n # index idx key")
_THINGS = _set(
    "row record case obs observation sample subject patient participant respondent customer "
    "client student employee user person account order invoice serial item ticket point unit "
    "rownames unnamed"
)
_CLASSES = _set(
    "class classe klasse luokka label labels target group gruppo ryhmä category type species "
    "variety cultivar segment"
)
_MEASURES = _set(
    "x y z age weight height length width depth size income price cost score rating rank count "
    "amount value dose distance temperature children rooms"
)
_NAMES = _set("name names nimi nome nombre nom denominazione title")
_REMARKS = _set("comment comments note notes remark remarks description huomautus kommentti")
_DATES = _set(
    "date day datum fecha giorno pvm päivä päivämäärä timestamp datetime dob birthday "
    "birthdate born created updated modified joined registered enrolled hired admitted opened "
    "closed started ended submitted"
)


@lru_cache(maxsize=16)
def _words(heading: str) -> tuple[str, ...]:
    """'CustomerID (2024)' is customer, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*?\)", "", heading[:200]))
    return tuple(re.findall(r"[^\W\d_]+|#", spaced.lower()))


def names_an_identifier(heading: str) -> bool:
    """'id', 'Postal code' and 'Sample Number', but not 'lines of code' or 'number of rooms'."""
    words = _words(heading)
    if not words or {"of", "per", "count"} & set(words):
        return False
    is_numbered_thing = len(words) == 2 and words[0] in _THINGS and words[1] in _NUMBERINGS
    return is_numbered_thing or words[0] in _IDENTIFIERS or words[-1] in _IDENTIFIERS


def may_name_an_identifier(heading: str, position: int) -> bool:
    """Headings such as 'No', which the values have to bear out."""
    words = _words(heading)
    if len(words) != 1:
        return False
    return words[0] in _NUMBERINGS | _THINGS or (position == 0 and words[0].endswith("id"))


def names_what_rows_are(heading: str) -> bool:
    """'Respondent' or 'Patient', over numbers that can only tell them apart."""
    return len(_words(heading)) == 1 and _words(heading)[0] in _THINGS - {"point", "unit", "order"}


def names_a_moment(heading: str) -> bool:
    return not {"time", "ts", "epoch", "unix"}.isdisjoint(_words(heading))


def names_a_class(heading: str) -> bool:
    return len(_words(heading)) in (1, 2) and _words(heading)[-1] in _CLASSES


def names_a_measure(heading: str) -> bool:
    return not _MEASURES.isdisjoint(_words(heading)) and not re.search(r"\d$", heading)


def names_a_name(heading: str) -> bool:
    return not _NAMES.isdisjoint(_words(heading))


def names_remarks(heading: str) -> bool:
    return len(_words(heading)) == 1 and _words(heading)[0] in _REMARKS


def names_a_date(heading: str) -> bool:
    """'Order date', but not 'steps per day' or 'time', which may well be measured."""
    words = _words(heading)
    is_bare = len(words) == 1 or words[1:] in (("at",), ("on",))
    return "date" in words or "timestamp" in words or (is_bare and words[0] in _DATES)
