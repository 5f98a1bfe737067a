"""Tells an email's own words from the earlier messages that it quotes.

When in doubt the text is kept: a repeat costs less than a loss.
"""

import re

_REPLY = r"re|aw|sv|antw|r[ée]p|res|odp|vs|r|ynt|回复|答复"
_FORWARD = r"fwd?|wg|tr|rv|enc|pd|doorst|vb|i|转发|転送"
_PREFIX = r"(?:\[[^\]]*\] *)?(?:{})(?:\[\d+\])? ?[:：]\s*"
_IS_REPLY = re.compile(_PREFIX.format(_REPLY), re.IGNORECASE)
_IS_FORWARD = re.compile(_PREFIX.format(_FORWARD), re.IGNORECASE)
_PREFIXES = re.compile(f"^(?:{_PREFIX.format(f'{_REPLY}|{_FORWARD}')})+", re.IGNORECASE)

_FORWARDED = re.compile(
    r"\\?[- ]*(?:(?:Begin )?forwarded message|(?:Anfang der )?weitergeleiteten? Nachricht"
    r"|(?:Début du )?message (?:transféré|réexpédié)|(?:Inicio del )?mensaje reenviado"
    r"|Doorgestuurd bericht|Messaggio inoltrato|Mensagem encaminhada)(?: from .*)?[-: ]*",
    re.IGNORECASE,
)
# Outlook marks no lines. It puts the earlier message at the end, under a rule or its headers.
_RULE = re.compile(
    r"\\?-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original"
    r"|Oorspronkelijk bericht|Messaggio originale) ?-{2,}",
    re.IGNORECASE,
)
_FROM = re.compile(r"\**(?:From|Von|De|Van|Från|Fra|Da|Od) ?:", re.IGNORECASE)
_SENT = re.compile(
    r"\**(?:Sent|Gesendet|Envoyé|Enviad[oa]|Verzonden|Skickat|Sendt|Inviato)\b", re.I
)
_DATE = re.compile(r"\**(?:Date|Datum|Fecha|Data) ?:", re.IGNORECASE)
_SUBJECT = re.compile(
    r"\**(?:Subject|Betreff|Objet|Asunto|Onderwerp|Ämne|Emne|Oggetto|Assunto) ?:\**(.*)", re.I
)
_HEADER_LINES = 12

_WROTE = r"(?:wrote|writes|schrieb|a écrit|escribió|schreef|ha scritto|escreveu|skrev)"
_NAMES_WHO_WROTE = re.compile(rf".{{0,200}}?\b{_WROTE}\b.{{0,100}}:")
_DATED = re.compile(r"(?:On|Am|Le|El|Op|Il|Em|Den) (?=.{0,50}(?:\d{4}|\d/\d\d?/\d\d)).*[^.!?]")
_WRAPPED = re.compile(rf"(?:<?\S+@\S+ )?{_WROTE} ?:|<?\S+@\S+>:")
_CLOCK = re.compile(r"\d:\d\d\b.{0,60}$")
_QUOTE_MARKS = re.compile(r"^[ \t]*(?:> ?)+")


def topic(subject: str) -> str:
    return _PREFIXES.sub("", subject.strip())


def own_words(text: str, subject: str, *, answers_another: bool) -> str:
    """What is forwarded counts too, since the reader has it from nowhere else."""
    lines = text.split("\n")
    is_marked = bool(_IS_REPLY.match(subject))
    may_quote = is_marked or (answers_another and not _IS_FORWARD.match(subject))
    kept: list[str] = []
    for at, line in enumerate(lines):
        bare = _QUOTE_MARKS.sub("", line)
        if not may_quote or (_FORWARDED.fullmatch(bare) and (bare == line or not is_marked)):
            kept += (_QUOTE_MARKS.sub("", rest) for rest in lines[at:])
            break
        if bare != line:
            is_marked |= _drop_attribution(kept)
            kept.append("" if is_marked else bare)
        elif _begins_earlier_message(lines[at : at + 2 * _HEADER_LINES], subject):
            break
        else:
            kept.append(line)
    return "\n".join(kept)


def unflowed(text: str, *, drops_space: bool) -> str:
    """RFC 3676: a line that ends in a space runs on, but only into one that is quoted as deeply."""
    lines: list[list[str]] = []
    flowing = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        marks, words = line[: len(line) - len(words)], words.removeprefix(" ")
        if marks != flowing or words in ("", "-- "):
            lines.append([marks, " " * bool(marks)])
        flowing = marks if words.endswith(" ") and words != "-- " else None
        lines[-1].append(words[:-1] if drops_space and flowing is not None else words)
    return "\n".join(map("".join, lines))


def introduces_quote(text: str) -> bool:
    return bool(_NAMES_WHO_WROTE.fullmatch(" ".join(text.split())))


def _drop_attribution(kept: list[str]) -> bool:
    """Takes "On 3 May 2024, Bo wrote:" off the end. Mail programs may wrap it over two lines."""
    last = len(kept) - 1
    while last > 0 and not kept[last] and len(kept) - last < 3:
        last -= 1
    line, above = "".join(kept[last : last + 1]), "".join(kept[max(last - 1, 0) : last])
    is_tail = _WRAPPED.fullmatch(line) or ("@" in line and _CLOCK.search(above))
    if is_tail and _DATED.fullmatch(above) and not _DATED.fullmatch(line):
        line, last = f"{above} {line}", last - 1
    # Words of the sender's own may come before it on the line.
    if not introduces_quote(line) or re.search(r"[a-z]{5}[.!?] [A-Z]", line):
        return False
    del kept[last:]
    return True


def _begins_earlier_message(lines: list[str], subject: str) -> bool:
    """A trip has a From and a Date too, and a message on another subject is being passed on."""
    is_ruled = bool(_RULE.fullmatch(lines[0]))
    if not (is_ruled or _FROM.match(lines[0])):
        return False
    headers = list(filter(None, lines[1:]))[:_HEADER_LINES]
    if not (is_ruled or any(_SENT.match(line) or _DATE.match(line) for line in headers[:2])):
        return False
    for at, line in enumerate(headers):
        if _RULE.fullmatch(line) or (_FROM.match(line) and (at or not is_ruled)):
            return False  # Those are another message's headers.
        if found := _SUBJECT.fullmatch(line):
            earlier, own = topic(found[1]).casefold(), topic(subject).casefold()
            return earlier in own or own in earlier
    has_address = "@" in lines[0] and any(_CLOCK.search(line) for line in headers[:2])
    is_sent = is_ruled or has_address or any(map(_SENT.match, headers[:1]))
    return is_sent and bool(_IS_REPLY.match(subject))
