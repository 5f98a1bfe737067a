import pytest

from retrieval.embedders import remote
from tests.retrieval.embedders.stand_in import serving


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(remote, "PAUSES", (0, 0))
    monkeypatch.setattr(remote, "REST_SECONDS", 0)
    with serving() as server:
        yield server
