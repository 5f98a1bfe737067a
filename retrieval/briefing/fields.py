"""What rules are most often about.

A task seldom has its rule's words, and the models know little of tools' names.
"""

import re

_INSTALLERS = r"p?npm|yarn|bun|pip|uv|poetry|conda|cargo|bundler|composer|go get"
_WORDS = {
    "dependencies": rf"{_INSTALLERS}|lockfile"
    r"|dependenc(?:y|ies)|dep|package|librar(?:y|ies)|lib|crate|gem|install|upgrade|bump"
    # One bare name after such a verb is a package's.
    r"|(?:add|pull in|bring in) (?!(?:it|this|that|them|one|more|support|\w+(?:s|ing))\b)"
    r"[\w@][\w@/.-]+(?=\W*$|, | (?:and|as|for|so|to the (?:project|repo))\b)",
    "version control": r"git|commit(?:ted)?|push|merge|rebase|squash|branch|pull request|pr"
    r"|(?:ship|land) (?:it|this|that)|check (?:it|this) in",
    "tests": r"test|spec|coverage|mock|fixture|factory|assertion|pytest|jest|vitest|minitest",
    "schema": r"migration|schema|column|database|db|sql|orm|quer(?:y|ies)|table|index|field",
    "interfaces": r"endpoint|api|route|handler|controller|resolver|response",
    "releases": r"deploy(?:ment)?|release|ship|publish|prod|production|changelog|roll ?out",
    "servers": r"terraform|helm|kubectl|kubernetes|k8s|docker\w*|container|bucket|cluster|ansible",
    "screens": r"button|banner|label|screen|page|dialog|modal|popup|form|icon|component|ui|widget"
    r"|user-facing|translat\w+|i18n|gettext|tap|tappable|touch\w*|accessib\w+",
    "styles": r"css|(?:re)?style|tailwind|colou?r(?:ed)?|font|layout|theme|highlight|red|green",
    "comments": r"comment|docstring|document|documentation|docs|readme",
    "logs": r"log|logged|logging|logger|debug|print|stdout|stderr",
    "errors": r"error|exception|panic|unwrap|retr(?:y|ies)",
    "secrets": r"secret|password|credential|api key|vault",
    "money": r"money|price|amount|discount|refund|cent|currenc(?:y|ies)|cost|budget|invest|fee|tax"
    r"|how much|estimate|cheap\w*|pay(?:ment)?|buy|coupon",
    "times": r"timestamp|time ?zone|utc|date",
    "food": r"recipe|cook|bake|meal|dinner|lunch|breakfast|snack|food|restaurant|vegan|vegetarian"
    r"|meat|gluten|dairy|nut|allerg\w+|dessert|eat|dish|menu",
    "health": r"medic\w+|remed(?:y|ies)|prescription|doctor|symptom|painkiller|tablet|dose",
    "exercise": r"workout|exercise|gym|training plan|stretch",
    "travel": r"trip|travel|flight|fly|hotel|holiday|vacation|itinerary|getaway",
    "stories": r"spoil\w*|novel|books|film|movie|series",
    "writing": r"draft|e-?mail|letter|reply|tone|sign-?off|write to|text (?:my|to)|message",
    "teaching": r"explain|explanation|step|how (?:do i|to)",
}
_SIGNS = {name: re.compile(rf"\b(?:{w})(?:e?s)?\b", re.IGNORECASE) for name, w in _WORDS.items()}


def fields_of(text: str) -> set[str]:
    return {name for name, sign in _SIGNS.items() if sign.search(text)}


def is_in(text: str, fields: set[str]) -> bool:
    return any(_SIGNS[name].search(text) for name in fields)


def names_its_installer(rule: str, fields: set[str]) -> bool:
    """Whether the rule says with what to do a task of these fields."""
    return "dependencies" in fields and bool(re.search(rf"(?i)\b(?:{_INSTALLERS})\b", rule))
