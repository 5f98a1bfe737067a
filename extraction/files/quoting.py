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
_FROM = re.compile(
    r"\**(?:From|Von|De|Van|Från|Fra|Da|Od|Lähettäjä|От|发件人|差出人|보낸 사람) ?[:：]", re.I
)
_SENT = re.compile(
    r"\**(?:Sent|Gesendet|Envoyé|Enviad[oa]|Verzonden|Skickat|Sendt|Inviato|Wysłano|Odesláno"
    r"|Lähetetty|Отправлено|发送时间|送信日時|보낸 날짜)\b",
    re.IGNORECASE,
)
_DATE = re.compile(r"\**(?:Date|Datum|Fecha|Data|Дата|日期) ?[:：]", re.IGNORECASE)
_SUBJECT = re.compile(
    r"\**(?:Subject|Betreff|Objet|Asunto|Onderwerp|Ämne|Emne|Oggetto|Assunto|Temat|Předmět|Aihe"
    r"|Тема|主题|件名|제목) ?[:：]\**(.*)",
    re.IGNORECASE,
)
# Its sender has written inside the earlier message, where nothing tells the two apart.
_ANSWERS_BELOW = re.compile(
    r"\b(?:answer|comment|repl|response|Antwort|Anmerkung|réponse|respuesta)\w*(?: \w+){0,3}"
    r" (?:below|in-?line|in (?:red|blue|green|bold|caps)|unten|ci-dessous|abajo)\b"
    r"|\bsee in-?line\b",
    re.IGNORECASE,
)
_HEADER_LINES = 12

_WROTE = (
    r"(?:wrote|writes|schrieb|a écrit|escribió|schreef|ha scritto|escreveu|skrev|pisze|napisał"
    r"|napsal|kirjoitti|написал|пишет)"
)
_NAMES_WHO_WROTE = re.compile(
    rf".{{0,200}}?(?:\b{_WROTE}\b.{{0,100}}|写道|\d:\d\d.{{0,80}}<\S+@\S+>)[:：]"
)
_NO_NAME = re.compile(rf"\b{_WROTE}\b|\S+@\S+|\b(?:[ap]m|van|von|de[nr]?|d[aiou]|via)\b")
_DATED = re.compile(r"(?:On|Am|Le|El|Op|Il|Em|Den) (?=.{0,50}(?:\d{4}|\d/\d\d?/\d\d)).*[^.!?]")
_WRAPPED = re.compile(rf"(?:<?\S+@\S+> )?{_WROTE} ?:|<?\S+@\S+>:")
_CLOCK = re.compile(r"\d:\d\d\b(.{0,60})$")
_COMPARISON_OR_PROMPT = re.compile(r"\s*(?:>=|> ?[$€£]?\d|>>> |>From )")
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
        if bare != line and not _only_looks_quoted(lines, at):
            is_marked |= _drop_attribution(kept)
            kept.append("" if is_marked else bare)
        elif _begins_earlier_message(lines, at, subject):
            above = "\n".join(kept)
            if _ANSWERS_BELOW.search(above) or not re.search(r"[^\W_]", above):
                kept += lines[at:]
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
    clock = _CLOCK.search(above)
    is_tail = _WRAPPED.fullmatch(line) or ("@" in line and clock and _is_a_name(clock[1]))
    if is_tail and _DATED.fullmatch(above) and not _DATED.fullmatch(line):
        line, last = f"{above} {line}", last - 1
    # Words of the sender's own may come before it on the line.
    if not introduces_quote(line) or re.search(r"[a-z]{5}[.!?] [A-Z]", line):
        return False
    if not (re.search(r"@|\d[:./]\d\d|\d{4}", line) or _is_a_name(line)):
        return False  # "I disagree with what you wrote:"
    del kept[last:]
    return True


def _is_a_name(text: str) -> bool:
    return not any(word.islower() for word in _NO_NAME.sub("", text).split())


def _only_looks_quoted(lines: list[str], at: int) -> bool:
    """As "> 5 kg" and Python's ">>>" do, with no quotation around them."""
    if not _COMPARISON_OR_PROMPT.match(lines[at]):
        return False
    around = [
        line for line in lines[max(at - 3, 0) : at + 3] if not _COMPARISON_OR_PROMPT.match(line)
    ]
    return not any(_QUOTE_MARKS.match(line) or introduces_quote(line) for line in around)


def _begins_earlier_message(lines: list[str], start: int, subject: str) -> bool:
    """A trip has a From and a Date too, and a message on another subject is being passed on."""
    is_ruled, is_reply = bool(_RULE.fullmatch(lines[start])), bool(_IS_REPLY.match(subject))
    if not (is_ruled or _FROM.match(lines[start])):
        return False
    headers = list(filter(None, lines[start + 1 : start + 2 * _HEADER_LINES]))[:_HEADER_LINES]
    is_sent = any(map(_SENT.match, headers[:2]))
    dates = [line for line in headers[:2] if _DATE.match(line)]
    if not (is_ruled or is_sent or any("@" in lines[start] or _CLOCK.search(d) for d in dates)):
        return False
    for at, line in enumerate(headers):
        if _RULE.fullmatch(line) or (_FROM.match(line) and (at or not is_ruled)):
            return False  # Those are another message's headers.
        if found := _SUBJECT.fullmatch(line):
            earlier, own = topic(found[1]).casefold(), topic(subject).casefold()
            return earlier == own or (is_reply and (earlier in own or own in earlier))
    stands_apart = not re.search(r"[^\W_]", lines[start - 1])
    return is_reply and (is_ruled or (is_sent and stands_apart))
