"""Pictures of every depth, mode and orientation."""

from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from pictures import CAMERA, EDGE, picture, pixels
from PIL import Image, ImageCms, ImageOps
from support import close, explain, psnr, run

RANDOM = np.random.default_rng(0)


def test_16_bit_grey_keeps_its_depth():
    deep = (np.outer([0, 1, 2, 5], [1000, 4000, 13000]) + np.array([100, 300, 500])).astype(np.uint16)
    assert run("compress-image -k 1 --format json", picture("deep.png", deep)).json["psnr"] is None
    assert np.array_equal(pixels("deep.pca.png"), deep)
    close(explain("deep.png")["eigenvalues"], [868000000], 1e-3)
    assert "uint16" in run("compress-image deep.png -o out.jpg", code=1).errors


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_orientation_is_applied_once_and_location_is_not_copied(orientation, suffix):
    exif = Image.Exif()
    exif[274] = orientation
    turn = np.array([[10, 20, 30], [40, 50, 60]], np.uint8)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(picture("reference.png", turn, exif=exif))))
    exif[0x8825] = {1: "N", 2: (51.0, 30.0, 0.0)}
    run("compress-image -k 1 -o out.png", picture(f"turn.{suffix}", turn, exif=exif.tobytes()))
    assert np.array_equal(pixels("out.png"), upright) and not Image.open("out.png").getexif()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_passes_unchanged_at_any_depth(dtype, channels):
    samples = RANDOM.integers(0, np.iinfo(dtype).max, (9, 11, channels), dtype)
    Path("in.png").write_bytes(imagecodecs.png_encode(samples))
    for line in [
        "compress-image in.png -k 1 -o a.png",
        "compress-image in.png -o b.pcai",
        "reconstruct b.pcai -o b.png",
        "compress-image in.png -k 9 -o c.tif",
    ]:
        run(line)
    for name in ("a.png", "b.png"):
        assert np.array_equal(imagecodecs.png_decode(Path(name).read_bytes())[..., -1], samples[..., -1])
    assert np.array_equal(tifffile.imread("c.tif"), samples)
    assert "cannot hold" in run("compress-image in.png -o out.jpg", code=1).errors


@pytest.mark.parametrize(
    ("mode", "name", "options", "seen_as"),
    [
        ("1", "in.png", {}, "L"),
        ("P", "in.gif", {}, "RGB"),
        ("P", "in.png", {"transparency": 0}, "RGBA"),
        ("L", "in.png", {"transparency": 0}, "LA"),
        ("CMYK", "in.jpg", {}, "CMYK"),
        ("RGB", "in.bmp", {}, "RGB"),
        ("P", "in.tif", {}, "RGB"),
    ],
)
def test_modes(mode, name, options, seen_as):
    Image.fromarray(np.dstack([EDGE, EDGE[::-1], EDGE])).convert(mode).save(name, **options)
    run("compress-image -k 9", name)
    assert np.array_equal(
        pixels(f"in.pca.{'tif' if mode == 'CMYK' else 'png'}"), np.asarray(Image.open(name).convert(seen_as))
    )


def test_grey_and_the_colour_profile():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture("in.png", RANDOM.integers(0, 255, (6, 7, 3), np.uint8), icc_profile=profile)
    run("compress-image in.png -o in.pcai")
    for line in [
        "compress-image in.png -o out.png",
        "compress-image in.png -k 2 -o out.jpg",
        "reconstruct in.pcai -o out.tif",
    ]:
        run(line)
        assert Image.open(line.split()[-1]).info["icc_profile"] == profile
    run("compress-image in.png --grey -k 9 -o grey.png")
    assert np.array_equal(pixels("grey.png"), np.asarray(Image.open("in.png").convert("L")))


def test_further_pages_are_not_dropped_in_silence():
    Image.fromarray(EDGE).save("in.gif", save_all=True, append_images=[Image.fromarray(255 - EDGE)])
    assert "2 pages" in run("compress-image in.gif -q").errors


@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_a_no_data_value_is_a_hole(dtype):
    samples = pixels(CAMERA)[:60, 200:260].astype(dtype)
    samples[:5, :5] = -9999
    tifffile.imwrite("in.tif", samples, extratags=[(42113, "s", 0, "-9999")])
    assert "no-data" in run("compress-image in.tif -o out.tif").errors
    result = tifffile.imread("out.tif")
    assert np.array_equal(np.isnan(result), samples == -9999) and psnr(samples, result) > 35


def test_deep_palettes_premultiplied_alpha_and_10_bits_keep_their_colours():
    colours = RANDOM.integers(0, 65535, (3, 65536), np.uint16)
    tifffile.imwrite("palette.tif", EDGE.astype(np.uint16), photometric="palette", colormap=colours)
    tifffile.imwrite(
        "alpha.tif", np.full((2, 2, 4), [10, 20, 30, 51], np.uint8), photometric="rgb", extrasamples=[1]
    )
    Path("deep.ppm").write_bytes(b"P6 1 1 1023\n" + np.array([0, 341, 1023], ">u2").tobytes())
    for name, expected in (
        ("palette.tif", colours.T[EDGE]),
        ("alpha.tif", [50, 100, 150, 51]),
        ("deep.ppm", [0, 21845, 65535]),
    ):
        run("compress-image -k 9 -o out.tif", name)
        assert (tifffile.imread("out.tif") == expected).all()
