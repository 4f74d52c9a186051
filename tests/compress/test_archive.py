"""The .pcai archive."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from fuzz import GOLDEN, resealed
from pictures import pixels
from PIL import Image
from support import SAMPLES, close, files, psnr, put, run

from pcacli import PcaError
from pcacli.compress.archive.decode import decode
from pcacli.compress.archive.encode import encode
from pcacli.data.pixels.picture import Picture

CAMERA = SAMPLES / "camera.png"


@pytest.mark.parametrize("wanted", [25, 34, 48])
def test_psnr_is_reached_and_not_much_passed(wanted):
    report = run(f"compress-image --psnr {wanted} --format json -o out.pcai", CAMERA).json
    run("reconstruct out.pcai -o out.png")
    close(report["psnr"], psnr(pixels(CAMERA), pixels("out.png")))
    assert wanted <= report["psnr"] < wanted + 0.1 and report["bytes_out"] == Path("out.pcai").stat().st_size


@pytest.mark.parametrize(("size", "limit"), [("900", 900), ("8kB", 8000), ("0.06MB", 60_000)])
def test_size_is_used_and_never_passed(size, limit):
    run(f"compress-image --size {size} -o out.pcai", CAMERA)
    assert 0.9 * limit <= Path("out.pcai").stat().st_size <= limit


def test_sizes_at_the_extremes():
    assert "smallest" in run("compress-image --size 20 -o out.pcai", CAMERA, code=1).errors
    report = run("compress-image --size 10MB --format json -o out.pcai", CAMERA).json
    assert report["psnr"] is None and report["bytes_out"] < 512 * 512


def test_smaller_than_jpeg_at_equal_quality():
    Image.open(CAMERA).save(jpeg := io.BytesIO(), "JPEG", quality=60, optimize=True)
    content, _ = encode(Picture(pixels(CAMERA)[..., None], "grey"), psnr(pixels(CAMERA), pixels(jpeg)))
    assert len(content) < 0.7 * len(jpeg.getvalue())


@pytest.mark.parametrize("seed", range(60))
def test_any_size_depth_and_content(seed):
    random = np.random.default_rng(seed)
    shape = (*random.choice([1, 2, 7, 16, 17, 45], 2), random.choice([1, 3, 5]))
    dtype, wanted = random.choice(["uint8", "uint16", "int16", "float32"]), random.uniform(15, 70)
    content = [
        random.random(shape),
        np.full(shape, 0.3),
        np.indices(shape).sum(axis=0) % 2,
        np.indices(shape)[1] / 45,
    ][seed % 4]
    samples = (content * (255 if dtype == "uint8" else 30_000)).astype(dtype)
    archive, reported = encode(Picture(samples, "bands"), wanted)
    result = decode(archive).pixels
    assert (result.shape, result.dtype) == (samples.shape, samples.dtype)
    if np.array_equal(result, samples):
        assert reported == np.inf
    else:
        assert psnr(samples, result, 255 if dtype == "uint8" else float(np.ptp(samples))) == pytest.approx(
            reported
        )
    assert reported >= wanted


def test_a_picture_of_several_strips():
    samples = np.tile(pixels(CAMERA), (3, 2))[:1300, :1001, None]
    assert psnr(samples, decode(encode(Picture(samples, "grey"), 30)[0]).pixels) >= 30


@pytest.mark.parametrize("archive", sorted(GOLDEN.glob("*.pcai")), ids=lambda path: path.name)
def test_archives_of_every_version_open(archive):
    run("reconstruct -o out.tif", archive)
    expected = tifffile.imread(archive.with_suffix(".tif"))
    close(tifffile.imread("out.tif"), expected, 1 if expected.dtype.kind == "u" else 1e-4)


def test_an_archive_of_version_2_holds_its_place():
    run("reconstruct -o out.tif", GOLDEN / "archive-v2-raster.pcai")
    with rasterio.open("out.tif") as file:
        assert (file.crs.to_epsg(), file.transform.c, file.nodata) == (32633, 399_960, 0)


def test_any_cut_or_change_is_an_error():
    content = (GOLDEN / "archive-v1-colour.pcai").read_bytes()
    for at in range(0, len(content), 3):
        for damaged in (content[:at], content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :]):
            with pytest.raises(PcaError):
                decode(damaged)


@pytest.mark.parametrize(
    ("at", "value", "words"),
    [
        (7, b"\3", "newer"),
        (8, struct.pack("<II", 2**31, 2**31), "limit"),
        (8, struct.pack("<II", 9000, 9000), "damaged"),
        (8, struct.pack("<I", 20000), "damaged"),
    ],
)
def test_a_newer_or_absurd_archive(at, value, words):
    content = (GOLDEN / "archive-v1-colour.pcai").read_bytes()
    put("in.pcai", resealed(content[:at] + value + content[at + len(value) :]))
    assert words in run("reconstruct in.pcai -o out.png", code=1).errors and files() == ["in.pcai"]
