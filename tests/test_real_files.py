"""Other people's files, which stay outside the project."""

import json
import re
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageOps
from support import SHARED, close, explain, psnr, run, svd

import pcacli

TABLES, IMAGES = SHARED / "tables", SHARED / "images"


EXPECTED = json.loads((SHARED / "expected.json").read_text()) if SHARED.is_dir() else []
EXPORTS = json.loads((SHARED / "exports.json").read_text()) if SHARED.is_dir() else []


PICTURES = sorted(path for folder in ("pngsuite", "exif", "other") for path in (IMAGES / folder).glob("*"))


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: " ".join([case["file"], *case["args"]]))
def test_tables(case):
    if case.get("refuse"):
        errors = run("explain", TABLES / case["file"], *case["args"], code=1).errors
        assert all(word in errors for word in case["mentions"])
        return
    result = explain("", TABLES / case["file"], *case["args"])
    result["n_columns"] = len(result["columns"])
    for key in {"rows", "rows_used", "columns", "n_columns", "labels"} & set(case):
        assert result[key] == case[key]
    close(result["variance_ratio"][: len(case["variance_ratio"])], case["variance_ratio"], 1e-8)


@pytest.mark.parametrize("case", EXPORTS, ids=lambda case: case["file"])
def test_exports(case):
    path = SHARED / "exports" / case["file"]
    result = explain("", path, *case["args"])
    assert result["rows_used"] == case["rows_used"] and set(case.get("labels", [])) <= set(result["labels"])
    assert result["columns"][: len(case.get("first_columns", []))] == case.get("first_columns", [])
    np.testing.assert_allclose(result["eigenvalues"][:3], case["eigenvalues"], rtol=1e-7)
    for outcome, code in [("stops", 1), ("warns", 0)]:
        if outcome in case:
            errors = run("explain -q", path, *case[outcome]["args"], code=code).errors
            assert all(word in errors for word in case[outcome]["mentions"])


def test_us_arrests_as_in_r():
    close(
        np.sqrt(explain("", TABLES / "USArrests.csv")["eigenvalues"]), [1.5749, 0.9949, 0.5971, 0.4164], 5e-5
    )


@pytest.mark.parametrize(
    ("name", "separator"), [("winequality-red.csv", ";"), ("wisconsin_data.csv", ","), ("bfi.csv", ",")]
)
def test_the_gate_passes_a_held_out_half_and_names_any_rescaled_column(name, separator):
    frame = (
        pd.read_csv(TABLES / name, sep=separator, index_col=False)
        .dropna(axis=1, how="all")
        .dropna()
        .sample(frac=1, random_state=0)
    )
    train, test = frame[: len(frame) // 2], frame[len(frame) // 2 :]
    model = pcacli.fit(train, save_model="m")
    test.to_csv("test.csv", index=False)
    assert "check passed" in run("check test.csv --model m").errors
    for column in model.columns:
        result = model.check(test.assign(**{column: test[column] * 10}))
        assert result["outlier"].mean() > 0.25 and result["cause"][result["outlier"]].mode()[0] == column


def test_a_photo_equals_the_svd_picture():
    pixels = np.asarray(Image.open(IMAGES / "kodak/kodim23.png"), float).reshape(512, -1)
    oracle = svd(pixels, "none")
    run("compress-image -k 25 -o out.png", IMAGES / "kodak/kodim23.png")
    expected = (oracle.scores[:, :25] @ oracle.components[:25] + pixels.mean(axis=0)).round().clip(0, 255)
    assert np.array_equal(np.asarray(Image.open("out.png")).reshape(512, -1), expected)


def decoded(path):
    """Upright, at full depth and without alpha, by libraries alone."""
    if path.suffix in (".tif", ".tiff"):
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            if page.bitspersample >= 8 and page.colormap is None:
                samples = np.atleast_3d(page.asarray())
                samples = np.moveaxis(samples, 0, -1) if page.axes[0] == "S" else samples
                return samples[..., :-1] if any(page.extrasamples) else samples
    with Image.open(path) as image:
        is_deep = image.format == "PNG" and path.read_bytes()[24] == 16
        upright = ImageOps.exif_transpose(image).convert({"P": "RGBA", "1": "L"}.get(image.mode, image.mode))
        samples = np.atleast_3d(imagecodecs.imread(path) if is_deep else upright)
        return samples[..., :-1] if samples.shape[2] in (2, 4) and image.mode != "CMYK" else samples


@pytest.mark.parametrize("path", PICTURES, ids=lambda path: path.name)
def test_every_picture_both_ways(path):
    original = decoded(path)
    peak = 255 if original.itemsize == 1 else float(np.nanmax(original)) - float(np.nanmin(original))
    run("compress-image --psnr 38 -o out.tif", path)
    run("compress-image --psnr 38 -o out.pcai", path)
    opened = re.search(r"wrote: (out\.pca\.(png|tif))", run("reconstruct out.pcai").errors)[1]
    for name in ("out.tif", opened):
        written = decoded(Path(name))
        assert written.shape == original.shape and psnr(original, written, peak) >= 38


def test_faces_are_recognised():
    faces = sorted((IMAGES / "faces").glob("*.pgm"))
    known, new = (
        [face for face in faces if face.stem[-2:] <= "05"],
        [face for face in faces if face.stem[-2:] > "05"],
    )
    gallery, probes = (
        run("reduce --combine -k 10 --save-model m", *known),
        run("reduce --combine --model m", *new),
    )
    nearest = np.linalg.norm(probes.scores[:, None] - gallery.scores, axis=2).argmin(axis=1)
    assert (
        np.mean(gallery.table["file"].str[:2].to_numpy()[nearest] == probes.table["file"].str[:2].to_numpy())
        >= 0.85
    )
