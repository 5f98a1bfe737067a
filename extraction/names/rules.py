"""The default extractor: capitals, read with a little knowledge of English. It needs no model."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from extraction.names import words
from extraction.names.spans import Span
from memory.redaction import MARK

_TOKEN = regex.compile(
    rf"(?P<skipped>{regex.escape(MARK)}|https?://\S+|[\w.+-]{{1,64}}@[\w.-]+)"
    r"|(?:\p{Lu}\.){2,}|(?:\p{Lu}|St|Mt|Jr|Dr|Mrs?|Ms|Prof)\.(?= \p{Lu})"
    r"|(?<=\w)['’](?:s|m|d|re|ve|ll)\b"
    r"|\w+(?:(?:[-&]|\.(?!\p{Lu}\p{Ll})|['’](?!(?:s|m|d|re|ve|ll)\b))\w+)*(?:\+\+|#)?|\S"
)
_NUMBER = regex.compile(r"v?\d+(?:\.\d+)*")
_YEAR = regex.compile(r"(?:1\d|20)\d\d")
_CODE_NAME = regex.compile(r"\p{Ll}+\p{Lu}\w*|\p{Ll}{2,}(?:-\p{Ll}+)*-\d+\w*")
_DESCRIBING = regex.compile(r"(?<=\w\w)(?:-\p{Ll}{3,})+$")  # "Berlin-based"
_ORDINARY_ENDING = regex.compile(
    r"\w{3}(?:ing|ed|(?<!i|el)ly|ful|less|ous|ive|[ai]ble|ical)$"
    r"|\w{3}(?:[ts]ion|ment|ness|ity|ship|ism|ology)s?$|n['’]t$"
)
_SELF = regex.compile(r"\b(?:I|[Mm]y|[Mm]e|[Ww]e|[Oo]ur)\b")
# The two words before a name, and the type that they suggest.
_CUES = [
    ("company", regex.compile(r"\b(?:work(?:s|ed|ing)?|job) (?:at|for)$| join(?:s|ed)$")),
    (
        "location",
        regex.compile(r"\b(?:liv(?:es?|ed|ing)|based|born|office) in$|(?:moved|flew|trip) to$"),
    ),
    ("technology", regex.compile(r" (?:uses?|using)$|\b(?:runs? on|written in|migrated to)$")),
]
_AUXILIARIES = ("is", "was", "has", "does")
_NEVER_FIRST = words.FUNCTION_WORDS | words.INTERJECTIONS | words.VERBS
_NEVER_ALONE = words.ROLES | words.VALUES
_HEADS = words.ORGANISATIONS | words.PLACES | words.EVENTS
_SENTENCE_ENDS = frozenset(".!?…|")
_ASIDES = frozenset("\"“‘'([*_#>-–—:•")


@dataclass(frozen=True, slots=True)
class _Token:
    text: str = ""
    word: str = ""  # in lower case, without a closing full stop
    start: int = 0
    end: int = 0

    @property
    def is_capital(self) -> bool:
        return self.text[:1].isupper() or bool(_CODE_NAME.fullmatch(self.text))

    @property
    def is_plain(self) -> bool:
        """Whether its one capital could be owed to its place alone."""
        return self.text[0].isupper() and self.text[1:].islower() and not _has_digit(self.text)


def find(text: str) -> list[Span]:
    if text.islower() and "-" not in text:
        return []
    # The blank tokens at each end let every rule look a few steps either way.
    tokens = [*[_Token()] * 2, *_tokens(text), *[_Token()] * 3]
    shouted = text.isupper() and len(text.split()) > 2
    spans = []
    for first, last in _runs(tokens):
        first = _trimmed(tokens, first, last)
        if first <= last and not shouted and _is_name(tokens, first, last):
            type = _guess(tokens, first, last)
            last += _is_numbered(tokens, last)
            tail = _DESCRIBING.search(tokens[last].text)
            end = tokens[last].start + tail.start() if tail else tokens[last].end
            spans.append(Span(tokens[first].start, end, type))
    return spans


def speaks_of_self(text: str) -> bool:
    return bool(_SELF.search(text))


def _tokens(text: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(text):
        token = "/" if found["skipped"] else found[0]
        yield _Token(token, token.lower().removesuffix(".") or token, *found.span())


def _runs(tokens: list[_Token]) -> Iterator[tuple[int, int]]:
    """The first and last token of each stretch of capitals, with the small words that join them."""
    last = 0
    for first, token in enumerate(tokens):
        if first > last and token.is_capital:
            last = first
            while step := _step(tokens, first, last):
                last += step
            yield first, last


def _step(tokens: list[_Token], first: int, last: int) -> int:
    """How many tokens on the name's next capital is; 0 if the name ends here."""
    here, one, two, three = tokens[last : last + 4]
    if _DESCRIBING.search(here.text) or one.text == "I":
        return 0
    if one.is_capital:
        # "On Monday Priya left", "met Priya Monday" and "Halden CEO Dana Wu".
        is_day = _is_date(here) or (_is_date(one) and one.word.endswith("day"))
        is_post = one.word in words.TITLES and two.is_capital and here.word not in words.TITLES
        return 0 if is_day or is_post else 1
    if not _joins(tokens, first, last):
        return 0
    if two.is_capital:
        return 0 if _is_date(two) or two.text == "I" else 2
    is_article = two.text == "the" or two.text in words.PARTICLES
    return 3 if is_article and three.is_capital and one.text != "and" else 0


def _joins(tokens: list[_Token], first: int, last: int) -> bool:
    """Whether the small word after `last` can be part of the name."""
    here, joint, after = tokens[last : last + 3]
    match joint.text:
        case "of":
            return here.word in _HEADS or here.word in words.ORDINARY
        case "for" | "on":
            return here.word in _HEADS and here.word not in words.PLACES
        case "and":  # Only inside a long title: "Institute of Engineering and Design".
            is_title = any(token.text in ("of", "for", "on") for token in tokens[first:last])
            return is_title and _is_ordinary(here.word) and after.word not in _HEADS
        case "'s" | "’s":  # "People's Bank", but not "Noor's Volvo".
            return here.word not in _NEVER_FIRST and (
                after.word in _HEADS or _is_ordinary(here.word)
            )
    return joint.text in words.PARTICLES and here.word not in _NEVER_FIRST


def _trimmed(tokens: list[_Token], first: int, last: int) -> int:
    """Where the name starts, past the words that only lead up to it: "Yesterday", "Ask", "Dr."."""
    while first <= last and _leads_up(tokens, first, last):
        first += 1
    return first


def _leads_up(tokens: list[_Token], first: int, last: int) -> bool:
    token = tokens[first]
    if token.text == "I" or not token.is_capital:
        return True
    if token.word in words.TITLES:
        return tokens[last].word not in _HEADS
    if not _opens(tokens, first) or token.text in words.ALSO_ABBREVIATIONS:
        return False
    if token.word in words.ALSO_GIVEN_NAMES:
        return token.word in _NEVER_FIRST and not _is_subject(tokens, last)
    # "Visited Oslo" and "Visiting Oslo", but not "Ahmed Saleh is here" or "United Airlines".
    if token.word.endswith(("ed", "ing")) and _is_ordinary(token.word):
        return not _acts(tokens[last + 1]) and tokens[last].word not in _HEADS
    return token.word in _NEVER_FIRST or token.word.endswith(("n't", "n’t"))


def _is_name(tokens: list[_Token], first: int, last: int) -> bool:
    run = tokens[first : last + 1]
    if all(token.word in words.CALENDAR for token in run):
        is_person = (
            run[0].word in words.ALSO_GIVEN_NAMES and tokens[last + 1].word in words.PEOPLE_DO
        )
        return is_person and tokens[first - 1].word not in words.FUNCTION_WORDS
    if len(run) > 1:
        return not all(token.word in _NEVER_FIRST for token in run)
    token, word = run[0], _DESCRIBING.sub("", run[0].word)
    if len(word) == 1 or word in words.UNITS or word in words.NATIONALITIES:
        return False
    if not token.is_plain:
        is_stress = word in _NEVER_FIRST or (word in words.ORDINARY and len(word) > 3)
        return not is_stress or token.text in words.ALSO_ABBREVIATIONS
    if _opens(tokens, first):
        return word == token.word and _is_opening_name(tokens, first)
    return word not in _NEVER_FIRST or word in words.ALSO_GIVEN_NAMES


def _is_opening_name(tokens: list[_Token], at: int) -> bool:
    """A capital proves nothing here, so the word and what follows it have to."""
    before, token, after = tokens[at - 1 : at + 2]
    if _is_numbered(tokens, at):
        return _is_subject(tokens, at + 1)
    if token.word in _NEVER_ALONE or (_is_ordinary(token.word) and not token.word.endswith("ed")):
        return False
    is_value = before.text in (":", "(", '"', "“", "-") and after.text != ":"
    return is_value or after.word in words.TITLES or _is_subject(tokens, at)


def _opens(tokens: list[_Token], at: int) -> bool:
    """Whether any word in this place might have a capital."""
    before = tokens[at - 1].text
    is_emoji = len(before) == 1 and ord(before) >= 0x2600 and not before.isalpha()
    return not before or before in _SENTENCE_ENDS or before in _ASIDES or is_emoji


def _is_subject(tokens: list[_Token], at: int) -> bool:
    """Whether what follows reads as if this token were the subject of its sentence."""
    after, then = tokens[at + 1], tokens[at + 2]
    if after.text in ("and", "or"):
        return then.is_capital
    if after.text in (",", "("):
        return not _is_plural(tokens[at].word) or then.is_capital
    word = after.text.removesuffix("n't").removesuffix("n’t")
    is_verb = word.endswith(("s", "ed")) and not word.endswith(("ss", "us"))
    if word in words.FUNCTION_WORDS:
        is_verb = word in _AUXILIARIES
    return word.islower() and (is_verb or word in words.AFTER_A_SUBJECT)


def _acts(token: _Token) -> bool:
    return token.text in words.PEOPLE_DO or token.text in (*_AUXILIARIES, "'s", "’s")


def _is_numbered(tokens: list[_Token], last: int) -> bool:
    """Whether a number belongs to the name, as in "Python 3.12" but not "gave Ann 3 books"."""
    number, after, then = tokens[last + 1 : last + 4]
    if not _NUMBER.fullmatch(number.text) or _YEAR.fullmatch(number.text):
        return False
    goes_on = after.start == number.end == then.start - 1 and then.text.isdigit()  # "9:30"
    if goes_on or after.text == "%":
        return False
    if not number.text.isdigit() or not after.text.isalpha() or after.word in words.FUNCTION_WORDS:
        return True
    is_object = not _opens(tokens, last) and tokens[last - 1].word not in words.FUNCTION_WORDS
    return not is_object and _is_subject(tokens, last + 1)


def _guess(tokens: list[_Token], first: int, last: int) -> str:
    name = [token.word for token in tokens[first : last + 1]]
    before, after = tokens[first - 1].word, tokens[last + 1].word
    head = name[name.index("of") - 1] if "of" in name else name[-1]
    if head in words.ORGANISATIONS:
        return "company"
    if head in words.PLACES or name[0] in ("lake", "mount", "cape"):
        return "location"
    if head in words.EVENTS:
        return "event"
    if before in words.TITLES or before in words.SAID_TO_PEOPLE or after in words.PEOPLE_DO:
        return "person"
    lead = f"{tokens[first - 2].word} {before}"
    return next((type for type, cue in _CUES if cue.search(lead)), "")


def _is_ordinary(word: str) -> bool:
    stems = (word, word.removesuffix("s"), word.removesuffix("ies") + "y")
    is_listed = any(stem in words.ORDINARY for stem in stems)
    return is_listed or bool(_ORDINARY_ENDING.search(word))


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("as", "is", "os", "us", "ss"))


def _is_date(token: _Token) -> bool:
    return token.word in words.CALENDAR and token.word not in words.ALSO_GIVEN_NAMES


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
