"""English forms that a stemmer cannot undo: "What did she buy?" is answered by "I bought".

Forms that are more often another word ("left", "rose", "bit", "lay") are not here.
"""

# Each group is a base form, then its irregular forms.
_GROUPS = """
    become became, begin began begun, bend bent, bite bitten, blow blew blown, break broke broken,
    bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen,
    come came, deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, flee fled, fly flew flown, forget forgot forgotten, forgive forgave forgiven,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led,
    learn learnt, lend lent, lose lost, make made, mean meant, meet met, overcome overcame,
    pay paid, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, ring rang, run ran,
    say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
    show shown, sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken,
    spend spent, stand stood, steal stole stolen, stick stuck, strike struck, sweep swept,
    swim swam swum, take took taken, teach taught, tear tore torn, tell told, think thought,
    throw threw thrown, undergo underwent undergone, understand understood, wake woke woken,
    wear wore worn, win won, withdraw withdrew withdrawn, write wrote written,
    child children, foot feet, knife knives, man men, mouse mice, shelf shelves, tooth teeth,
    wife wives, woman women
"""

BASE_FORMS = {form: base for base, *forms in map(str.split, _GROUPS.split(",")) for form in forms}
