"""What the tests of the pages share."""

import html
import re

from memoryproject.operations.browse.names import find_entities


def entity_id(caller, name):
    return find_entities(caller.principal, {"name": name})["result"][0]["entity_id"]


def fact_id(caller, content, **arguments):
    return caller.remember(content, **arguments)["facts"][0]["fact_id"]


def text_of(response):
    """Tags part words, except those that stand within a sentence."""
    joined = re.sub("</?(?:mark|time|bdi)[^>]*>", "", response.text)
    return html.unescape(" ".join(re.sub(r'<(?:"[^"]*"|[^>])*>', " ", joined).split()))


def link(response, label):
    """Where the first link leads whose text begins so."""
    links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', response.text, re.DOTALL)
    texts = ((address, re.sub(r"<[^>]*>", "", text)) for address, text in links)
    return html.unescape(next(address for address, text in texts if text.startswith(label)))
