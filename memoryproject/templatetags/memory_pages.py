"""What the memory pages' templates can use. Times are shown in the zone that the view set."""

import json
from datetime import datetime
from typing import Any

from django import template
from django.template.defaulttags import querystring
from django.utils import timezone
from django.utils.dateformat import format as formatted
from django.utils.html import format_html
from django.utils.safestring import SafeString

from memory import ids
from memoryproject.operations.framework.paging import Page
from memoryproject.pages import charts, formatting

LONGEST_LABEL = 36

register = template.Library()
register.filter("reasons", formatting.reasons_of)
register.filter("counted", formatting.counted)
register.filter("gantt", charts.gantt)
register.filter("columns", charts.columns)
register.filter("json", json.dumps)


@register.filter
def day(moment: str) -> SafeString:
    return _time(moment, "j M Y")


@register.filter
def minute(moment: str) -> SafeString:
    return _time(moment, "j M Y, H:i")


@register.filter
def field_value(moment: str) -> str:
    """As a `datetime-local` input wants it."""
    return formatted(_local(moment), r"Y-m-d\TH:i") if moment else ""


@register.filter
def number(count: int) -> str:
    return f"{count:,}"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def unless_id(source_id: str) -> str:
    """A source that nobody named goes by an id, which tells a person nothing."""
    return "" if ids.kind_of(source_id) else source_id


@register.filter
def tail(label: str) -> str:
    """Labels are often paths, whose end says most."""
    return label if len(label) <= LONGEST_LABEL else f"…{label[-LONGEST_LABEL:]}"


@register.filter
def previous_offset(page: Page[Any]) -> int | None:
    return max(page["offset"] - page["limit"], 0) or None


@register.simple_tag(takes_context=True)
def at_offset(context: template.RequestContext, offset: int | None) -> str:
    """This address, elsewhere in its list. A page with several names each one's `parameter`."""
    return querystring(context, None, **{context.get("parameter") or "offset": offset})


def _local(moment: str) -> datetime:
    parsed = datetime.fromisoformat(moment)
    return timezone.localtime(parsed) if parsed.tzinfo else timezone.make_aware(parsed)


def _time(moment: str, pattern: str) -> SafeString:
    local = _local(moment)
    whole, shown = formatted(local, "j F Y, H:i:s T"), formatted(local, pattern)
    return format_html('<time datetime="{}" title="{}">{}</time>', moment, whole, shown)
