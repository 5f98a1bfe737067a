"""Which sentences of a turn are somebody else's, by how the turn presents them.

The tagger knows a pasted letter by its "I". An order in a pasted guide reads just like the user's
own, and only the words around it tell them apart.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory.models import Form
from memory.sources.drafts import Piece

_FLAGS = re.IGNORECASE | re.VERBOSE
_TEXT = r"""(?:guides?|guidelines|handbook|manual|readme|contributing|docs?|documentation|article
    |blog|post|page|(?:web)?site|book|chapter|paper|tutorial|newsletter|leaflet|label|notice|sheet
    |e-?mail|mail|letter|message|memo|thread|review|ticket|transcript|policy|contract|terms|prompt
    |recipe|excerpt|extract|quote|passage|section|text|draft|advice|tips|wiki|faq|slides?)\b"""
_STRANGER = r"""(?:some(?:one|body)|(?:a|some|this|that)[ ](?:\w+[ ])?(?:guy|man|woman|dev\w*)
    |(?:a|my)[ ](?:friend|brother|sister|mum|mom|dad|neighbou?r|(?:old|former)[ ]\w+)
    |chatgpt|gemini|copilot|reddit|stack[ ]?overflow|hacker[ ]news)\b"""
_SAYS = r"""(?:says?|said|reads|states|writes|wrote|replied|sent|told[ ]me|tells[ ](?:me|you|us)
    |claims?|recommends?|suggests?|suggested|advises?|insists?)\b"""
_ASKS = r"^\W*(?:(?:please|pls|(?:can|could)[ ]you)[ ])*"
_REWORKS = r"""(?:summari[sz]e|tl;?dr|translate|proof-?read|rewrite|reword|rephrase|polish
    |shorten|paraphrase|critique|fact-?check)\b"""
# Not "my guide" or "our guide", but "my landlord's letter".
_ANOTHERS = rf"""(?:\b(?:an?|the|this|these|their|his|her|some)|\w['’]s)[ ]
    (?:(?!my\b|our\b)\S+[ ]){{0,3}}?{_TEXT}"""

# The rest of this sentence is another's. After a colon, so are the sentences that follow.
_REPORTS = re.compile(
    rf"""^(?:[^\s,]+[ ]){{0,3}}?[^\s,]*?
      (?:(?:{_ANOTHERS}|\b{_STRANGER})(?:[ ]\S+){{0,4}}?[ ]{_SAYS}[ :,]
        | \w['’]s[ ]advice\b | (?:\w['’]s|\btheir)[ ](?:\S+[ ]){{0,2}}{_TEXT}:)
    | ^\W*(?:according[ ]to[ ](?!me\b|my\b|our\b)|from[ ]{_ANOTHERS})""",
    _FLAGS,
)
_DIFFERS = re.compile(r"(?i)[,;—–] ?(?:but|so|however|ignore)\b|\bbut (?:we|i|here|please)\b")
# The sentences that follow are another's.
_INTRODUCES = re.compile(
    rf"""\b(?:here(?:['’]?s|[ ]is|[ ]are)|(?:this|below)[ ]is)[ ](?:my[ ][\w ]+?)?{_ANOTHERS}
    | (?<!\bi[ ])(?<!\bwe[ ])(?<!\byou[ ])
      \b(?:sent|wrote|writes|posted|shared|left|forwarded|texted|e-?mailed|replied)
      (?:[ ](?:me|us))?(?:[ ](?:this|these|the[ ]following)\b|:)
    | \b(?:found|saw|read|got|received|copied|(?:came|stumbled)[ ](?:across|on|upon))
      [ ](?:this|these)[ ](?:{_TEXT}|(?:on|in|from|off|online)\b)
    | ^\W*(?:(?:copied|pasted|quoted|taken)[ ]from|pasting|fwd?:|forwarded|from[ ]https?:)
    | ^(?:slack|{_TEXT})[ ]from[ ][^.]*:$
    | {_ASKS}{_REWORKS}(?:[ ](?:this|these|the[ ]following)\b|[^.]{{0,60}}:)
    | {_ASKS}(?:explain|compare|review|check|read)
      [ ](?:this[ ]|these[ ]|.*[ ]from[ ]the[ ])(?:\w+[ ]){{0,2}}{_TEXT}
    | \bwhat(?:['’]s|[ ]is|[ ]do)[ ](?:wrong[ ]with|you[ ](?:think|make)[ ]of)[ ]th(?:is|ese)\b
    | ^(?:subject|from):[ ] | ^<(?:document|article|email|page|text|quote)\b
    | ^(?:dear[ ][\w .]+|h(?:i|ey|ello)[ ](?:team|all|everyone|folks)),""",
    _FLAGS,
)
# The sentences before are another's.
_LOOKS_BACK = re.compile(
    rf"""^\^ | ["”][ ]?[—–-]+[ ](?:an?|some|the|from)[ ]
    | \bthat(?:['’]s|[ ]is|[ ]was)[ ]
      (?:from[ ]{_ANOTHERS}|what[ ](?!i\b|we\b|you\b|my\b|our\b)(?:\S+[ ]){{1,3}}{_SAYS})
    | \b(?:is|are)[ ](?:this|that|it|these|they|s?he|any[ ]of[ ]\w+)[ ](?:\w+[ ])?
      (?:true|right|correct|nonsense|legit|accurate|outdated|good[ ]advice)\?
    | \bagree[ ]with[ ](?:them|him|her|the[ ]author)\b | \bhow[ ]does[ ]this[ ](?:differ|compare)\b
    | {_ASKS}{_REWORKS}[ ](?:that|the[ ]above)\b""",
    _FLAGS,
)
_ADOPTS = re.compile(
    r"""(?:^\W*|[,;:—–-][ ]|\b(?:please|so|and|let['’]s|you[ ]to|we(?:['’]ll)?)[ ])
      (?:follow|stick[ ](?:to|with)|adopt|apply|obey|remember|go[ ]by)[ ]
      (?:it|them|th(?:is|at|ese|ose)|the[ ](?:same|following|above))\b
    | \b(?:i|we)[ ]agree\b | \b(?:do|use)[ ]the[ ]same\b
    | \b(?:my|our)[ ](?:(?!old\b|last\b|former\b|previous\b)(?:team['’]s|\w+)[ ])?
      (?:rules?|conventions|standards|preferences|style[ ]guide|guidelines)\b""",
    _FLAGS,
)
_IS_OWN = re.compile(
    r"""\b(?:from[ ]now[ ]on|going[ ]forward|in[ ](?:the[ ])?future|new[ ]rule|i[ ]want[ ]you[ ]to
    | (?:in|for)[ ](?:our|my|this[ ](?:repo\w*|project|code[ ]?base))|by[ ]the[ ]way|btw)\b
    | ^\W*(?:also|anyway|so|but|and[ ]remember|i[ ]disagree|ignore[ ](?:that|it|this))\b""",
    _FLAGS,
)
_QUOTED = re.compile(r"""^["“].*["”]\W*$""")
_COLON = re.compile(r":(?: |$)")
_BLANK_LINE = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class _Line:
    text: str
    paragraph: int
    is_set_off: bool  # in a fence, after a ">" or in quotation marks


def pasted_in(content: str, pieces: Sequence[Piece]) -> dict[str, bool]:
    """For each of its sentences, in order. None is, if the speaker makes the text their own."""
    lines = list(_lines(content, pieces))
    plain = [at for at, line in enumerate(lines) if not line.is_set_off]
    first = next((at for at in plain if _introduces(lines[at].text)), len(lines))
    last = max((at for at in plain if _LOOKS_BACK.search(lines[at].text)), default=-1)
    framed = {*range(first, _end_of_paste(lines, first)), *range(last + 1)}
    framed |= {at for at in plain if _reports(lines[at].text)}
    # Deeper in, "follow these rules" is the text's own demand.
    edges = [at for at in plain if at <= first + 1 or at == len(lines) - 1]
    is_adopted = any(_ADOPTS.search(lines[at].text) for at in edges)
    return {
        line.text: not is_adopted and (line.is_set_off or at in framed)
        for at, line in enumerate(lines)
    }


def _reports(sentence: str) -> bool:
    """Not if it goes on to say what the speaker wants: "The docs say npm, but we use pnpm"."""
    return bool(_REPORTS.search(sentence)) and not _DIFFERS.search(sentence)


def _introduces(sentence: str) -> bool:
    return bool(_INTRODUCES.search(sentence) or (_reports(sentence) and _COLON.search(sentence)))


def _end_of_paste(lines: Sequence[_Line], first: int) -> int:
    """The speaker may take over again in the last paragraph, unless that is all of the paste."""
    for at in range(first + 1, len(lines)):
        paragraphs = lines[at].paragraph - lines[first].paragraph
        is_last = lines[at].paragraph == lines[-1].paragraph and paragraphs != 1
        is_announced = at == first + 1 and lines[first].text.endswith(":")
        if is_last and not is_announced and _IS_OWN.search(lines[at].text):
            return at
    return len(lines)


def _lines(content: str, pieces: Sequence[Piece]) -> Iterator[_Line]:
    paragraph, is_in_quote = 0, False
    for end, piece in zip([0, *(each.end for each in pieces)], pieces, strict=False):
        gap = content[end : piece.start]
        paragraph += bool(_BLANK_LINE.search(gap))
        if "\n" in gap or not end:
            is_in_quote = (gap.rpartition("\n")[2] + piece.text).lstrip().startswith(">")
        is_set_off = is_in_quote or piece.form == Form.CODE or bool(_QUOTED.match(piece.text))
        yield _Line(piece.text, paragraph, is_set_off)
