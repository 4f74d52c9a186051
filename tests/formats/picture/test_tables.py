"""Pictures as rows of a table, and back."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import EDGE, picture, pixels
from support import close, files, run, svd

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("layout", ["contig", "separate"])
def test_bands_there_and_back(layout):
    bands = RANDOM.integers(0, 255, (12, 10, 6), np.uint8)
    tifffile.imwrite(
        "in.tif",
        bands if layout == "contig" else bands.transpose(2, 0, 1),
        photometric="minisblack",
        planarconfig=layout,
    )
    run("reduce in.tif --bands -k 6 --save-model m -o scores.tif")
    close(tifffile.imread("scores.tif").reshape(-1, 6), svd(bands.reshape(-1, 6), "none").scores, 1e-4)
    run("reconstruct scores.tif --model m -o back.tif")
    assert np.array_equal(tifffile.imread("back.tif"), bands)
    run("reconstruct - --model m -o piped.tif", stdin=Path("scores.tif").read_bytes())
    assert np.array_equal(tifffile.imread("piped.tif"), bands)
    run("reduce in.tif --bands -k 3 -o view.png")
    assert pixels("view.png").shape == (12, 10, 3)
    assert "6 bands" in run("compress-image in.tif -o out.png", code=1).errors


def test_an_image_as_a_table_of_its_rows():
    run("reduce -k 4 --save-model m -o scores.csv", picture("edge.png", EDGE))
    run("reconstruct scores.csv --model m -o back.png")
    assert np.array_equal(pixels("back.png"), EDGE)


def test_a_folder_of_faces():
    faces = RANDOM.integers(0, 255, (6, 9, 8), np.uint8)
    Path("faces").mkdir()
    for number, face in enumerate(faces):
        picture(f"faces/f{number}.pgm", face)
    result = run("reduce faces --combine -k 5 --save-model m")
    assert list(result.table["file"]) == files("faces")
    close(result.scores, svd(faces.reshape(6, -1), "none").scores[:, :5])
    close(run("reduce --model m", shutil.copy("faces/f2.pgm", "new.pgm")).scores, result.scores[2:3])

    run("reconstruct - --model m --out-dir back", stdin=result.content)
    run("reduce faces --combine -k 5 --reconstruct --out-dir again")
    for folder in ("back", "again"):
        assert np.array_equal([pixels(f"{folder}/f{number}.png") for number in range(6)], faces)
    run("explain faces --combine --plot eigenfaces.svg")
    assert Path("eigenfaces.svg").read_text().count("<image") == 6

    assert (
        "outside"
        in run(
            "reconstruct - --model m --out-dir back", stdin=result.content.replace(b"f0", b"../f0"), code=2
        ).errors
    )
    assert "odd.png" in run("reduce faces --combine", picture("odd.png", EDGE), code=1).errors


def test_what_would_make_a_wrong_picture_is_refused():
    run(
        "reduce --bands -k 3 --save-model m -o view.png",
        picture("in.png", RANDOM.integers(0, 255, (6, 7, 3), np.uint8)),
    )
    assert ".tif" in run("reconstruct view.png --model m -o back.png", code=1).errors
    run("reduce in.png --transform snv --reconstruct -o back.png", code=2)
    tifffile.imwrite("gap.tif", np.where(EDGE == 60, np.nan, EDGE).astype(np.float32))
    assert "--missing" in run("reduce gap.tif --reconstruct -o back.tif", code=1).errors
    run("reduce gap.tif --reconstruct --missing mean -o back.tif")
    assert np.array_equal(np.isnan(tifffile.imread("back.tif")), EDGE == 60)
