"""A warm cache would hide a download that cannot work, so these begin with an empty one."""

import subprocess

from django.test import override_settings

from extraction.claims.syntax import parsing
from retrieval.downloads import conda_prefix


def test_the_parser_is_downloaded_into_an_empty_cache(tmp_path):
    with override_settings(CACHE_DIR=tmp_path):
        assert parsing._load()("Kilns cool.")[1].pos_
    assert {path.name for path in tmp_path.iterdir()} == {"parser-3.8", "parser-3.8.lock"}


def test_a_program_is_installed_without_its_packages_headers_and_manuals(tmp_path):
    with override_settings(CACHE_DIR=tmp_path):
        prefix = conda_prefix("zstd", ["zstd"])
    assert {path.name for path in tmp_path.iterdir()} == {"zstd", "zstd.lock"}
    assert not [path for kind in ("*.h", "zstd.1", "*.a") for path in prefix.rglob(kind)]
    subprocess.run([prefix / "bin/zstd", "--version"], check=True, capture_output=True)
