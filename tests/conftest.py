import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import nki_roundtrip

nki_roundtrip.install()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def write_file(text, name="k.py"):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return text

    return write_file


@pytest.fixture
def cli(write):
    """Runs a command in this process, and requires its exit status."""
    from nki_roundtrip.cli import main  # Only after `install`, or the folder tests/simulator would be imported.

    def invoke(*args, status=0, **options):
        result = CliRunner().invoke(main, args, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        assert "Traceback" not in result.output or status == 3
        return result

    return invoke


@pytest.fixture
def python(write):
    """Runs a new interpreter, for what depends on the state of a whole process."""

    def start(*args, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        return subprocess.run([sys.executable, *args], text=True, check=False, **streams)

    return start
