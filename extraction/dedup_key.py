"""Tells when two sentences say the same, erring towards no: a wrong yes would hide a true fact."""

import re
import unicodedata

MIN_WORDS = 3
_WORD = re.compile(r"[-+$€£<>]?\w+(?:[.,:/'-]\w+)*[%+#]*|[<>=!]=|[<>=]")
_FILLERS = {"a", "an", "the", "really", "just", "also", "actually", "very", "still", "again"}
_OPENERS = {"note", "reminder", "fyi", "btw", "remember", "that", "we", "so", "ok", "okay"}
_POINTERS = {"he", "she", "it", "they", "him", "her", "them", "his", "its", "their", "there"}
_POINTERS |= {"this", "that", "these", "those"}
_OF_THE_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|ago|(?:this|next|last) (?:morning|afternoon|evening"
    r"|night|week|weekend|month|quarter|year|sprint|\w+day))\b",
    re.IGNORECASE,
)
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not"}
_CONTRACTIONS |= {"'re": " are", "'ve": " have", "'ll": " will", "'m": " am"}
_CONTRACTED = re.compile(f"(?:{'|'.join(_CONTRACTIONS)})\\b")


def dedup_key(sentence: str) -> str | None:
    """Its words in their order, without case, punctuation, articles and filler.

    None if it does not stand by itself: a question, a fragment, or one that points elsewhere.
    """
    text = unicodedata.normalize("NFKC", sentence).casefold().replace("’", "'")
    words = _WORD.findall(_CONTRACTED.sub(lambda found: _CONTRACTIONS[found[0]], text))
    if not words or text.endswith(("?", ":")) or _OF_THE_DAY.search(text):
        return None
    if words[0].partition("'")[0] in _POINTERS or words[-1] in _POINTERS:
        return None
    # A capital A inside a sentence is a name, as in "plan A".
    fillers = _FILLERS - {"a"} if re.search(r"(?<=\w )A\b", sentence) else _FILLERS
    words = [word for word in words if word not in fillers]
    while words and words[0] in _OPENERS:
        del words[0]
    return " ".join(words) if len(words) >= MIN_WORDS else None
