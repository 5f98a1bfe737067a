import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.installation import Installation

pytestmark = pytest.mark.drill

CHECKOUT = Path(__file__).resolve().parents[3]


def test_a_wheel_works_outside_the_checkout(tmp_path):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*install, "--target", tmp_path, CHECKOUT], check=True)
    assert (tmp_path / "memoryproject/static/site.css").exists()
    with Installation(str(tmp_path / "bin/memory_mcp")) as installed:
        installed.env["PYTHONPATH"] = str(tmp_path)
        installed.up()
        key = installed.new_key()
        installed.call(key, "ingest", content="The kiln is hot.")
        assert installed.call(key, "assemble_context", query="kiln")["result"]
        assert "site.css" in installed.get("/").text
        assert installed.get("/static/site.css").headers["Content-Type"].startswith("text/css")
