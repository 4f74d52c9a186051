import gc
import os

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests fill the cores already
gc.set_threshold(50_000)  # each collection walks all that the libraries have loaded


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Every test runs in a folder of its own, which also takes its temporary files."""
    (tmp_path / "work").mkdir()
    (tmp_path / "temp").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # each command would compile pcacli anew
