"""A warm cache would hide a download that cannot work, so these begin with an empty one."""

from django.test import override_settings

from extraction.claims.syntax import parsing


def test_the_parser_is_downloaded_into_an_empty_cache(tmp_path):
    with override_settings(CACHE_DIR=tmp_path):
        assert parsing._load()("Kilns cool.")[1].pos_
