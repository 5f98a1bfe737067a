"""Knows a credential by the name that a setting, a field or a column gives it."""

import re
from collections.abc import Iterator

from memory.redaction.languages import LANGUAGES

Span = tuple[int, int]

_LOOKS_RANDOM = r"(?=\S{0,200}\d)(?=\S{0,200}[A-Za-z])"
_PASSWORD_WORDS = [name for language in LANGUAGES.values() for name in language.names]
_CUES = (*_PASSWORD_WORDS, "pass", "pwd", "key", "secret", "token")
_PASSWORD = "|".join([*map(re.escape, _PASSWORD_WORDS), "(?<=_)(?:pass|pwd)", "(?<=ssh)pass"])
# A language model's special tokens and limits are not credentials.
_OF_A_MODEL = "".join(
    f"(?<!{kind}_)" for kind in ("bos", "eos", "pad", "unk", "sep", "cls", "mask", "max")
)
_NAME = (
    rf"(?i:(?P<password>{_PASSWORD})|(?:api|access|account|private|secret)[ _-]?key"
    rf"|secret|{_OF_A_MODEL}token)"
    # In PASSWORD_RESET_TOKEN the last name counts, so a suffix holds no other.
    r"(?P<suffix>(?i:_(?!(?:pass(?:word|wd|phrase)?|pwd|secret|token"
    r"|(?:api|access|account|private)_?key)(?![a-z]))[a-z\d]{1,20}+){0,4}+)"
)
# A suffix may say which credential this is, or that the value is only something about one.
_WHICH = re.compile(
    r"(?:_(?:prod|production|live|stage|staging|dev|development|test|qa|uat|local"
    r"|old|new|previous|primary|secondary|admin|root|v?\d+))*",
    re.IGNORECASE,
)
_ABOUT = re.compile(
    r"_(?:file|path|dir|url|uri|endpoint|host|id|arn|ref|name|env|var|field|header|prefix|type"
    r"|alg|algorithm|hasher|encoding|format|pattern|regex|policy|version|model|address"
    r"|manager|provider|backend|method|scheme|mode|user|username|label"
    r"|length|ttl|age|lifetime|timeout|expiry|expires|expiration|at|date)s?$",
    re.IGNORECASE,
)
_LABEL = re.compile(rf"{_NAME}\W{{0,3}}$")
_NAMED = re.compile(
    rf"""{_NAME} [\\"'`*]{{0,3}}+ (?: (?<=["']) \] )?
    (?P<sign> [ \t]{{0,16}} (?: => | := | [:=] (?!=) ) | [ ]is:?(?=[ ]) | [ ]\| | (?=[ ]) )
    (?: \*\*(?=\s) )? (?P<gap> [ \t]{{0,16}}+ )
    (?= (?P<quote> \\?["'`] ) (?P<quoted> [^\n]{{1,200}}? ) (?P=quote) | (?P<bare> \S{{1,300}} ) )
    """,
    re.VERBOSE,
)
_FLAG = re.compile(r"--[\w-]*$")
# Stands for a secret without being one: a variable, a template's blank, or a mask.
_STAND_IN = re.compile(
    r"\$(?:[A-Z_][A-Z\d_]*$|[a-z_]+$|[{(])|[<{\[]|%[(s]|\*+$"
    r"|(?i:(?:[a-z]*[_.])*(?:passw(?:or)?d|secret|token|key)(?:_[a-z]+)*$)"
    r"|\w+-[a-z]+ed$"  # as in "is base64-encoded"
)
# A line of settings, which holds a short label and one word: "DB_PASSWORD: opensesame".
_SETTING = re.compile(
    r"[\s>*`-]*+(?:# ?(?=\w+_))?"  # It may be commented out, but not a heading.
    r"(?!(?i:reset|change|update|rotate|forgot) )"  # a task: "Reset password: Monday"
    r"(?!(?:first|second|third|last|final|boarding)_pass)"
    r"(?:[\w.'\u2019-]+ ){0,2}[\w.-]+[*` ]*"
    # After "=", what looks like a variable is taken for one.
    r"(?::[* \t]+[A-Za-z_-]+|(?<!\w\.password )= (?!\w*(?i:pass|pwd|value|input))[A-Za-z][a-z]+)"
    r"`?(?:\s+[#(].*)?\s*"
)
# What a form, a schema or a checklist has in such a line.
_NO_PASSWORD = re.compile(
    r"string|boolean|varchar|optional|mandatory|unknown|forgotten|missing|hidden|pending|invalid"
    r"|incorrect|correct|strong|random|nothing|secretstr"
    r"|(?-i:(?:new|old|user|db|hashed|plain)(?:Password|Secret))"  # a variable
    r"|(?:un|re)?(?:requir|chang|updat|rotat|expir|enabl|disabl|hash|encrypt|redact|remov|stor|sav"
    r"|shar|generat|provid|need|accept|reject|verifi|confirm|lock|mask|protect|omitt|configur"
    r"|defin|specifi|compromis|leak|revok|check|fail|enforc|manag|attach|email|suppli|enter|delet)ed",
    re.IGNORECASE,
)
_CALL = re.compile(r"[A-Za-z_][\w.]*[(\[](?:[\"')]|[A-Za-z_.]+[,)\]]|$)")
_HAS_LETTER_AND_DIGIT = re.compile(_LOOKS_RANDOM)
_PLAIN = re.compile(r"[\w+/=-]{16,}")
_LONG_RUN = re.compile(r"[A-Za-z\d]{12}")
_ADDRESS = re.compile(r"\w+://|[~.]{0,2}/[\w.-]+/|[\w.+-]+@[\w-]+\.[a-z]{2}")
_SYMBOL_INSIDE = re.compile(r"[A-Za-z\d][!#$%^&*@?~]+[A-Za-z\d]")


def secrets_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    if any(cue in lowered for cue in _CUES):
        yield from filter(None, map(_named_secret, _NAMED.finditer(text)))


def stands_in(value: str) -> bool:
    return bool(_STAND_IN.match(value))


def is_address(value: str) -> bool:
    return bool(_ADDRESS.match(value))


def names_a_secret(label: str) -> bool:
    return bool(_LABEL.search(label[-100:]))


def is_secret(label: str, value: str) -> bool:
    """Whether `value` is a credential, when `label` heads its column or names its field."""
    name = _LABEL.search(label[-100:])
    if name is None or _STAND_IN.match(value):
        return False
    if not _WHICH.fullmatch(name["suffix"]):
        return _is_secret_despite_suffix(name, value)
    if name["password"] or (label.isupper() and "_" in label and not value.isdigit()):
        return len(value) >= 6
    return _looks_made_up(value, is_password=False)


def _named_secret(found: re.Match[str]) -> Span | None:
    sign, is_password = found["sign"].strip(), bool(found["password"])
    if not sign and not _FLAG.search(found.string, max(found.start() - 40, 0), found.start()):
        return None
    if found["quote"]:
        start, value = found.start("quoted"), found["quoted"]
        is_given = is_password or not sign.startswith(("is", "|"))
    elif _CALL.match(found["bare"]):
        return None
    else:
        is_assignment = sign == "=" and not found["gap"]
        start, value = found.start("bare"), _word(found, is_assignment=is_assignment)
        is_given = is_assignment or (is_password and _is_setting(found, value))
    if len(value) < 6 or _STAND_IN.match(value) or (value.isdigit() and not is_password):
        return None
    if _WHICH.fullmatch(found["suffix"]):
        is_credential = is_given or _looks_made_up(value, is_password=is_password)
        is_credential &= not (sign == "is" and is_password)  # A sentence is for `spoken`.
    else:
        is_credential = _is_secret_despite_suffix(found, value)
    return (start, start + len(value)) if is_credential else None


def _is_setting(found: re.Match[str], value: str) -> bool:
    before = found.string[max(found.start() - 100, 0) : found.start()].rpartition("\n")[2]
    after = found.string[found.start() : found.start() + 300].partition("\n")[0]
    name = found["password"].lower()
    is_english = name in LANGUAGES["english"].names
    others = (own for own in LANGUAGES.values() if name in own.names and not is_english)
    is_described = _NO_PASSWORD.fullmatch(value) or any(own.describes(value) for own in others)
    is_variable = "=" in found["sign"] and LANGUAGES["english"].is_compound(value)
    return bool(_SETTING.fullmatch(before + after)) and not (is_described or is_variable)


def _is_secret_despite_suffix(name: re.Match[str], value: str) -> bool:
    """SECRET_KEY_BASE is a credential and TOKEN_CACHE is not, which only their values show."""
    if _ABOUT.search(name["suffix"]) or _ADDRESS.match(value) or value.isdigit():
        return False
    if name["password"]:
        return len(value) >= 6 and _looks_made_up(value, is_password=True)
    return _looks_made_up(value, is_password=False) and bool(_LONG_RUN.search(value))


def _word(found: re.Match[str], *, is_assignment: bool) -> str:
    """An unquoted value, without the punctuation of the sentence, query or call around it."""
    word = found["bare"].partition("\\n")[0]
    is_variable = found[0].isupper()  # In an environment file, a value may hold any symbol.
    if not is_assignment and found["password"]:
        return word.rstrip(".,;\"'`)")
    ends = r"[\"'`]" if is_assignment and is_variable else r"[\"'`&;,)]"
    return re.split(ends, word, maxsplit=1)[0].rstrip("\\.,;")


def _looks_made_up(value: str, *, is_password: bool) -> bool:
    """In prose, a name is more often followed by an ordinary word than by its value."""
    if _HAS_LETTER_AND_DIGIT.match(value):
        return is_password or bool(_PLAIN.fullmatch(value))
    is_no_word = value.isdigit() or (_SYMBOL_INSIDE.search(value) and not _ADDRESS.match(value))
    return is_password and bool(is_no_word)
