import json
import os

import pytest
from hypothesis import HealthCheck, settings

from clusterscore.cli import main

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)  # fmt: skip
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    def write(content, name="labels.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def run(capsys):
    """The command, in this process: its exit code, output and errors."""

    def run(*args):
        code = main([str(arg) for arg in args])
        return (code, *capsys.readouterr())

    return run


@pytest.fixture
def run_json(run):
    def run_json(*args):
        code, out, err = run(*args, "--json")
        assert code == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return run_json


@pytest.fixture(scope="session")
def need():
    """Skip for want of a program, except in CI, where nothing may be skipped."""

    def need(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
        return found

    return need
