"""English forms that a stemmer cannot undo: "What did she buy?" is answered by "I bought"."""

# Each group is a base form, then its irregular forms.
_VERBS = """
    be was been, become became become, begin began begun, bend bent, bite bitten, blow blew blown,
    break broke broken, bring brought, build built, burn burnt, buy bought, catch caught,
    choose chose chosen, come came come, cost cost, creep crept, cut cut, deal dealt, dig dug,
    draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten,
    fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled, fly flew flown,
    forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten,
    give gave given, go went gone, grow grew grown, hang hung, have had, hear heard,
    hide hid hidden, hit hit, hold held, keep kept, know knew known, lead led, learn learnt,
    leave left, lend lent, lose lost, make made, mean meant, meet met, overcome overcame,
    oversee oversaw overseen, pay paid, put put, quit quit, read read, rebuild rebuilt, reset reset,
    rewrite rewrote rewritten, ride rode ridden, ring rang, rise rose risen, run ran run, say said,
    see saw seen, seek sought, sell sold, send sent, set set, shake shook shaken, shoot shot,
    show shown, shrink shrank shrunk, shut shut, sing sang sung, sink sank sunk, sit sat,
    sleep slept, slide slid, speak spoke spoken, spend spent, split split, stand stood,
    steal stole stolen, stick stuck, strike struck, sweep swept, swim swam swum, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown,
    undergo underwent undergone, understand understood, wake woke woken, wear wore worn, win won,
    withdraw withdrew withdrawn, write wrote written
"""
_OTHERS = """
    child children, foot feet, knife knives, man men, mouse mice, shelf shelves, tooth teeth,
    wife wives, woman women, go goes
"""
# Search leaves these alone: they are more often another word, or too common or rare to matter.
_UNINDEXED = set("been crept had left oversaw overseen risen rose shrank shrunk slid was".split())  # noqa: SIM905


def _forms(groups: str) -> dict[str, list[str]]:
    return {base: forms for base, *forms in map(str.split, groups.split(","))}


PAST_FORMS = _forms(_VERBS)
BASE_FORMS = {
    form: base
    for base, forms in (*PAST_FORMS.items(), *_forms(_OTHERS).items())
    for form in forms
    if form != base and form not in _UNINDEXED
}
