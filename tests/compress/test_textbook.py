"""A picture rebuilt from its leading components."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import CAMERA, EDGE, picture, pixels
from PIL import Image
from support import close, explain, files, psnr, run, svd

RANDOM = np.random.default_rng(0)


def rank_k(rows, k):
    oracle = svd(rows, "none")
    return (oracle.scores[:, :k] @ oracle.components[:k] + rows.mean(axis=0)).round().clip(0, 255)


def test_pixels_are_rounded_then_clipped_and_sizes_are_true():
    result = run("compress-image -k 1 --format json", picture("edge.png", EDGE))
    assert pixels("edge.pca.png").tolist() == [
        [0, 44, 213, 255],
        [28, 94, 163, 228],
        [244, 255, 0, 11],
        [29, 94, 162, 227],
        [0, 70, 187, 255],
    ]
    report = result.json
    close(report["psnr"], 12.279638)
    assert (report["components"], report["stored_numbers"]) == (1, 13)
    assert (report["bytes_in"], report["bytes_out"]) == (
        Path("edge.png").stat().st_size,
        Path("edge.pca.png").stat().st_size,
    )
    assert "smaller" not in run("compress-image edge.png -k 2 -o big.bmp").errors
    close(explain("edge.png")["eigenvalues"], [40148.156985, 16258.455848, 3718.674898, 2.212269])


def test_the_textbook_picture_is_that_of_an_svd():
    run("compress-image -k 25 -o out.png", CAMERA)
    assert np.array_equal(pixels("out.png"), rank_k(pixels(CAMERA), 25))


def test_patches():
    tiles = pixels(CAMERA).reshape(64, 8, 64, 8).swapaxes(1, 2)
    run("compress-image -k 6 --patch 8 -o out.png", CAMERA)
    assert np.array_equal(
        pixels("out.png"),
        rank_k(tiles.reshape(-1, 64), 6).reshape(tiles.shape).swapaxes(1, 2).reshape(512, 512),
    )
    run("compress-image -k 99 --patch 3 -o odd.png", picture("edge.png", EDGE))
    assert np.array_equal(pixels("odd.png"), EDGE)


@pytest.mark.parametrize(
    ("wanted", "output"), [(22, "out.png"), (35, "out.png"), (55, "out.png"), (33, "out.jpg")]
)
def test_psnr_is_reached_by_the_decoded_file_with_the_fewest_components(wanted, output):
    report = run(f"compress-image --psnr {wanted} --format json -o {output}", CAMERA).json
    close(report["psnr"], psnr(pixels(CAMERA), pixels(output)))
    fewer = run(f"compress-image -k {report['components'] - 1} --format json -o {output}", CAMERA).json
    assert report["psnr"] >= wanted > fewer["psnr"]


@pytest.mark.parametrize(
    "samples", [np.full((5, 7), 9, np.uint8), np.full((1, 1, 3), 200, np.uint8), EDGE[:1]]
)
def test_a_flat_picture_is_its_mean(samples):
    assert run("compress-image --format json", picture("flat.png", samples)).json["components"] == 0
    assert np.array_equal(pixels("flat.pca.png"), samples)


@pytest.mark.parametrize("output", ["out.tif", "out.pcai"])
def test_deep_and_float_pictures_are_judged_by_their_own_range(output):
    scan = (pixels(CAMERA)[:64, 200:264] * 1.5 + 291).astype(">u2")
    heights = np.where(RANDOM.random(scan.shape) < 0.1, np.nan, scan * 1e-6).astype(np.float32)
    for samples in (scan, heights):
        tifffile.imwrite("in.tif", samples)
        run(f"compress-image in.tif -o {output}")
        run("reconstruct out.pcai -o out.tif") if output == "out.pcai" else None
        result = tifffile.imread("out.tif")
        assert result.dtype == samples.dtype.newbyteorder("=") and np.array_equal(
            np.isnan(result), np.isnan(samples)
        )
        assert psnr(samples, result, float(np.nanmax(samples)) - float(np.nanmin(samples))) >= 35


def test_a_comparison_sheet():
    report = run("compress-image --compare 5,25 --format json -o sheet.png", CAMERA).json
    close(
        [panel["psnr"] for panel in report["panels"]],
        [psnr(pixels(CAMERA), rank_k(pixels(CAMERA), k)) for k in (5, 25)],
    )
    assert Image.open("sheet.png").width > 3 * 512


def test_pictures_through_pipes():
    run("compress-image -k 1 -o out.png", picture("edge.png", EDGE))
    assert (
        run("compress-image - -k 1", stdin=Path("edge.png").read_bytes()).content
        == Path("out.png").read_bytes()
    )
    assert "cannot read" in run("compress-image -", stdin=CAMERA.read_bytes()[:5000], code=1).errors


def test_pictures_with_one_stem_get_their_own_outputs():
    run("compress-image -k 1", picture("x.png", EDGE), picture("x.bmp", 255 - EDGE))
    assert files() == ["x.bmp", "x.bmp.pca.png", "x.png", "x.png.pca.png"]
