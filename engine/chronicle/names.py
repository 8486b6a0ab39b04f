"""Binomial names that never recur, with no list of all the names that have been."""

import enum
import unicodedata

MOST_SPECIES_IN_A_GENUS = 6

_LONGEST_NAME = 80

OVERRIDES = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])
"""For `translate`: left open in a name, these would reverse the rest of a sentence."""


class Epithet(enum.IntEnum):
    """What is striking about a new lineage. It picks the second word of the name."""

    PLAIN = 0
    GRAZING = 1
    GROWING = 2
    HUNTING = 3
    SCAVENGING = 4
    ARMOURED = 5
    SIGHTED = 6
    THINKING = 7
    SWIFT = 8
    SWIMMING = 9
    BUILDING = 10
    ROUND = 11
    TINY = 12
    HUGE = 13


_EPITHETS = {
    Epithet.PLAIN: "modesta placida curiosa errans tenax serena ambigua inopina fortuita "
    "patiens vivax dubia lucida tacita mirabilis sobria festiva arcana",
    Epithet.GRAZING: "pascens edax esuriens carpens pratensis herbaria gulosa rodens",
    Epithet.GROWING: "virens frondosa ferax florens hortensis germinans muscosa uberrima",
    Epithet.HUNTING: "rapax mordax venatrix insidiosa pugnax atrox hastata lupina",
    Epithet.SCAVENGING: "corvina vulturina legens sepulcralis parca furtiva vespertina cinerea",
    Epithet.ARMOURED: "loricata scutata munita testacea galeata clipeata cornea ferrea",
    Epithet.SIGHTED: "vigilans ocellata spectans lyncea prospiciens speculatrix attenta insomnis",
    Epithet.THINKING: "cogitans sagax callida meditans prudens sollers memor astuta",
    Epithet.SWIFT: "velox pernix fugax rapida volucris citata agilis praeceps",
    Epithet.SWIMMING: "natans fluitans undosa lacustris remigans palustris pelagica madida",
    Epithet.BUILDING: "fabrilis textrix struens operosa architecta nectens sedula artifex",
    Epithet.ROUND: "rotunda globosa orbicularis hians lunata volvens bullata gemmea",
    Epithet.TINY: "pusilla minuta exigua tenuis gracilis pumila perparva punctata",
    Epithet.HUGE: "ingens grandis immanis colossea ampla procera ponderosa vasta",
}
_WORDS = {hint: words.split() for hint, words in _EPITHETS.items()}

# No opening begins another, no ending ends another, and links have two letters. A genus can
# therefore be cut into its parts in only one way, so different numbers spell different genera.
_OPENING_WORDS = (
    "Acr Alv Amb Ard Bal Brev Bront Cal Cerc Chlor Cymb Dact Delph Dor Elm Eur Fal Fimbr Gal "
    "Glyph Gymn Hal Hesp Hydr Ixil Jun Kel Lamp Lept Lum Mel Morph Myr Nect Nym Ocul Orb Pell "
    "Phaed Plum Quer Rhod Rost Sal Scyph Stell Tard Thal Trich Umbr Vel Vort Xanth Zeph"
)
_LINK_WORDS = "al an ar ed el en er ic id il im in ob od ol om on op or os ul um ur yl"
_ENDING_WORDS = (
    "ella ina opsis aria ula ida onia ura ispira otheca omonas astra ica yra osoma ionis ilia "
    "ata opora ythrix ena ax odera issa"
)
_OPENINGS, _LINKS, _ENDINGS = map(str.split, (_OPENING_WORDS, _LINK_WORDS, _ENDING_WORDS))
_SHUFFLE = 1_000_000_007  # a prime, so multiplying by it permutes the genera of each length


def genus(serial: int, salt: int) -> str:
    """Another word for every serial number. The short ones are spent first."""
    links, count = 0, len(_OPENINGS) * len(_ENDINGS)
    while serial >= count:
        serial, links, count = serial - count, links + 1, count * len(_LINKS)
    number = (serial + salt * 7919) * _SHUFFLE % count
    word = ""
    for parts in (_OPENINGS, *[_LINKS] * links, _ENDINGS):
        number, choice = divmod(number, len(parts))
        word += parts[choice]
    return word


def epithet(hint: int, choice: int, taken: tuple[str, ...]) -> str:
    """A word that suits the hint, and that the genus has not used."""
    words = _WORDS.get(hint, _WORDS[Epithet.PLAIN])  # type: ignore[call-overload]
    free = [word for word in words if word not in taken] if taken else words
    return str(free[choice % len(free)])


def one_line(text: object, most: int = _LONGEST_NAME) -> str:
    """Text from anywhere, made safe to show and to write: no line breaks or control codes.

    It is cut to `most` characters, by default as a lineage's name is.
    """
    line = str(text)[:most]
    if not line.isprintable():
        unfit = ("Cc", "Cs", "Zl", "Zp")
        line = "".join(
            " " if unicodedata.category(c) in unfit else c for c in line.translate(OVERRIDES)
        )
    return line.strip()
