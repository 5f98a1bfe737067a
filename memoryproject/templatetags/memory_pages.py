"""What the memory pages' templates can use. Times are shown in the zone that the view set."""

import json
import re
from datetime import datetime
from typing import Any

from django import template
from django.template.defaulttags import querystring
from django.utils import timezone
from django.utils.dateformat import format as formatted
from django.utils.html import format_html
from django.utils.safestring import SafeString

from accounts.errors import Failure
from accounts.principal import EVERYWHERE
from memory import ids
from memoryproject.auth.signin.guard import caller_of
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.framework.paging import Page
from memoryproject.operations.write.maybes import count_waiting
from memoryproject.pages.display import charts, formatting, text, wording
from memoryproject.web.tenant_prefix import address_in

LONGEST_LABEL, MAX_TO_REVIEW = 36, 100
UNFOLDED, MIN_FOLDED = 5, 3
_SERIAL = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}|[0-9a-f]{12}")

register = template.Library()
register.filter("reasons", formatting.reasons_of)
register.filter("counted", formatting.counted)
register.filter("gantt", charts.gantt)
register.filter("at_least", formatting.at_least)
register.filter("said", text.said)
register.filter("inline", text.inline)
register.filter("prose", text.prose)
register.filter("plain", wording.plain)
register.filter("choices", wording.choices)
register.filter("steps", wording.steps)
register.filter("json", json.dumps)
register.simple_tag(address_in)


@register.filter
def day(moment: str) -> SafeString:
    return _time(moment, "j M Y")


@register.filter
def minute(moment: str) -> SafeString:
    return _time(moment, "j M Y, H:i")


@register.filter
def until(start: str, end: str) -> SafeString:
    if _local(start).date() == _local(end).date():
        return format_html("{} – {}", minute(start), _time(end, "H:i"))
    return format_html("{} – {}", day(start), day(end))


@register.filter
def iso_day(moment: str) -> str:
    return _local(moment).date().isoformat()


@register.inclusion_tag("memory/parts/moment.html", takes_context=True)
def moment_field(
    context: template.RequestContext, name: str, label: str, moment: str = ""
) -> dict[str, str]:
    """A date with an optional time, since a browser sends nothing of a half-filled single field."""
    asked, field = context.request.GET, {"name": name, "label": label}
    if moment:
        field["day"] = iso_day(moment)
        if asked.get(f"{name}_time") or "T" in asked.get(name, ""):
            field["time"] = formatted(_local(moment), "H:i")
    return field


@register.simple_tag(takes_context=True)
def to_review(context: template.RequestContext) -> str:
    """Blank if nothing waits, or if the memory cannot be read: this is on error pages too."""
    try:
        with translate_errors():
            count = count_waiting(caller_of(context.request), MAX_TO_REVIEW)
    except Failure:
        return ""
    return formatting.at_least(count, MAX_TO_REVIEW) if count else ""


@register.filter
def number(count: int) -> str:
    return f"{count:,}"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def unless_id(name: str) -> str:
    """A source that nobody named goes by an id, which tells a person nothing."""
    return "" if ids.kind_of(name) or _SERIAL.search(name) else name


@register.filter
def file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1] or path


@register.filter
def source_name(source_id: str) -> str:
    return tail(file_name(source_id) if source_id.startswith("/") else unless_id(source_id))


@register.filter
def tail(label: str) -> str:
    """Labels are often paths, whose end says most."""
    return label if len(label) <= LONGEST_LABEL else f"…{label[-LONGEST_LABEL:]}"


@register.filter
def project_name(project: str) -> str:
    return "every project" if project == EVERYWHERE else tail(project)


@register.filter
def unfolded(points: list[Any]) -> list[Any]:
    """Those to show at first, so that a long section does not bury the next."""
    return points if len(points) < UNFOLDED + MIN_FOLDED else points[:UNFOLDED]


@register.filter
def previous_offset(page: Page[Any]) -> int:
    return max(page["offset"] - page["limit"], 0)


@register.simple_tag(takes_context=True)
def at_offset(context: template.RequestContext, offset: int) -> str:
    """This address, elsewhere in its list. A page with several names each one's `parameter`."""
    return querystring(context, None, **{context.get("parameter") or "offset": offset})


def _local(moment: str) -> datetime:
    parsed = datetime.fromisoformat(moment)
    return timezone.localtime(parsed) if parsed.tzinfo else timezone.make_aware(parsed)


def _time(moment: str, pattern: str) -> SafeString:
    local = _local(moment)
    whole, shown = formatted(local, "j F Y, H:i:s T"), formatted(local, pattern)
    return format_html('<time datetime="{}" title="{}">{}</time>', moment, whole, shown)
