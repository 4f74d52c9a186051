"""What holds for each format of tables in the list, and so for any that joins it."""

from pathlib import Path

import pytest
from support import close, export, files, measured, run

from pcacli.formats import FORMATS

WRITTEN = [suffix for format in FORMATS if format.is_table for suffix in format.written_as.split()]


@pytest.mark.parametrize("suffix", WRITTEN)
def test_what_is_written_is_found_in_a_folder_and_read_back_under_any_name(suffix):
    frame = measured(30)
    Path("scores").mkdir()
    run(f"reduce -k 4 --save-model m.json -o scores/s{suffix}", export("t.csv", frame))
    run("reconstruct scores --model m.json --out-dir rebuilt")
    assert files("rebuilt") == ["s.csv"]
    through_a_pipe = run("reconstruct - --model m.json", stdin=Path(f"scores/s{suffix}").read_bytes())
    assert through_a_pipe.content == Path("rebuilt/s.csv").read_bytes()
    close(through_a_pipe.table, frame, 1e-9)
