import pytest

from clusterscore.files.text import delimited


@pytest.fixture(autouse=True, params=["in memory", "streamed"])
def reader(request, monkeypatch):
    """Small files are read by Python and large ones by DuckDB. Every test here runs on both."""
    if request.param == "streamed":
        monkeypatch.setattr(delimited, "SMALL", 0)
