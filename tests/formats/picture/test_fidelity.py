"""What a picture holds survives: its content, depth, alpha and size on paper."""

import os
import re
import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from support import SAMPLES, close, explain, psnr, put, run, svd

GREY = np.asarray(Image.open(SAMPLES / "camera.png"))[60:180, 180:340]


RANDOM = np.random.default_rng(0)


NO_DATA = 42113


def tiff(samples, **tags):
    tifffile.imwrite("t.tif", samples, **tags)
    return "t.tif"


def whole(name):
    """The picture as pcacli has read it: every component is kept."""
    run("compress-image -k 999 -o whole.tif", name)
    return tifffile.imread("whole.tif")


def both_ways(name):
    run("compress-image -o textbook.tif", name)
    run("compress-image -o a.pcai", name)
    run("reconstruct a.pcai -o opened.tif")
    return tifffile.imread("textbook.tif"), tifffile.imread("opened.tif")


@pytest.mark.parametrize(
    ("dtype", "offset", "extremes"),
    [
        (np.uint16, 300, [65535]),
        (np.uint16, 30_000, [0, 65535] * 20),
        (np.uint16, 300, RANDOM.integers(1000, 65535, 200)),
        (np.int16, 0, [-32768] * 160),
        (np.float32, 0, [1e7, -9999]),
        (np.uint16, 300, [65535] * 900),
        (np.uint16, 30_000, [0] * 12_000),
        (np.float32, 0, [-9999] * 3000 + [5000, 7000]),
    ],
)
def test_extreme_pixels_do_not_set_the_peak(dtype, offset, extremes):
    samples = GREY.astype(dtype) + dtype(offset)
    places = RANDOM.choice(GREY.size, len(extremes), replace=False)
    samples.flat[places] = extremes
    for written in both_ways(tiff(samples)):
        assert psnr(samples, written, int(np.ptp(GREY))) >= 35


def test_a_hot_pixel_beside_a_small_subject_on_a_flat_background():
    samples = np.zeros((400, 400), np.uint16)
    samples[:40, :40], samples[-1, -1] = GREY[:40, :40], 65535
    for written in both_ways(tiff(samples)):
        assert psnr(samples, written, int(GREY[:40, :40].max())) >= 35


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_noise_around_a_small_subject_is_no_picture(dtype):
    samples = np.fft.ifft2(np.fft.fft2(np.pad(GREY[:16, :16], 60).astype(dtype))).real
    for written in both_ways(tiff(samples)):
        assert psnr(samples, written, 1) >= 35


def test_a_bright_spot_that_fades_is_no_stray():
    down, across = np.mgrid[-140:140, -140:140]
    samples = np.exp(-np.hypot(down, across))
    for written in both_ways(tiff(samples)):
        assert psnr(samples, written, 1 / 256) >= 35


@pytest.mark.parametrize("output", ["o.tif", "o.pcai"])
def test_an_undeclared_mark_that_would_drown_the_picture_is_refused(output):
    samples = GREY.astype(np.float32)
    samples[0, :5] = np.finfo(np.float32).min
    assert "no-data" in run(f"compress-image -o {output}", tiff(samples), code=1).errors


@pytest.mark.parametrize(
    ("dtype", "value", "tag"),
    [
        (np.float32, np.finfo(np.float32).min, "-3.40282e+38"),
        (np.float32, np.finfo(np.float32).min, "-3.4e+38"),
        (np.float32, 9.969209968386869e36, "9.96921e+36"),
        (np.float64, np.finfo(float).min, "-1.79769e+308"),
        (np.float64, np.finfo(float).min, "-1.797693134862316e+308"),
        (np.float64, np.float32(-9999.9), "-9999.9"),
        (np.int32, -(2**31), "-2.14748e+09"),
    ],
)
def test_a_rounded_no_data_tag(dtype, value, tag):
    samples = GREY.astype(dtype)
    samples[:20] = value
    for written in both_ways(tiff(samples, extratags=[(NO_DATA, "s", 0, tag)])):
        assert np.isnan(written[:20]).all() and psnr(GREY[20:], written[20:]) >= 35


@pytest.mark.parametrize("depth", [10, 12])
@pytest.mark.parametrize("suffix", ["avif", "jp2", "j2k"])
def test_samples_of_10_and_12_bits_fill_16(suffix, depth):
    samples = np.dstack([GREY, GREY[::-1], GREY]).astype(np.uint16) << (depth - 9)  # half as bright as white
    if suffix == "avif":
        content = imagecodecs.avif_encode(samples, level=100, bitspersample=depth)
    else:
        content = imagecodecs.jpeg2k_encode(samples, codecformat=suffix, bitspersample=depth, reversible=True)
    close(whole(put(f"t.{suffix}", content)), samples * (65535 / (2**depth - 1)), 0.5)


def test_as_a_table_12_bit_samples_keep_their_own_units():
    samples = GREY.astype(np.uint16) * 16
    put("t.jp2", imagecodecs.jpeg2k_encode(samples, bitspersample=12, reversible=True))
    close(run("reduce t.jp2 -k 2").scores, svd(samples, "none").scores[:, :2], 1e-5)
    run("reduce t.jp2 -k 999 --save-model m.json -o s.csv")
    run("reduce t.jp2 -k 999 --reconstruct -o a.png")
    run("reconstruct s.csv --model m.json -o b.png")
    for name in ("a.png", "b.png"):
        close(imagecodecs.imread(name), samples * (65535 / 4095), 0.5)
    assert "16 bits, not 12" in run("reduce a.png --model m.json", code=1).errors


def fits(stored, *cards):
    lines = ["SIMPLE  =  T", "BITPIX  = 16", "NAXIS   = 2", "NAXIS1  = 160", "NAXIS2  = 120", *cards, "END"]
    header = "".join(line.ljust(80) for line in lines).ljust(2880)
    return put("t.fits", header.encode() + stored[::-1].astype(">i2").tobytes())


def test_fits_cards():
    assert np.array_equal(whole(fits(GREY, "O_BZERO = 32768.", "HISTORY BSCALE = 2")), GREY)
    close(explain("t.fits -k 2")["eigenvalues"], svd(GREY, "none").eigenvalues[:2], 1e-5)
    scaled = whole(fits(GREY, "BSCALE  = 1.0e-02", "BZERO   = 5", f"BLANK   = {GREY[0, 0]}"))
    close(scaled, np.where(GREY[0, 0] == GREY, np.nan, 5 + GREY / 100))


def test_a_12_bit_tiff_fills_16():
    samples = GREY.astype(np.uint16) * 16
    pairs = samples.reshape(-1, 2).astype(np.uint32)
    packed = (pairs[:, 0] << 12 | pairs[:, 1]).astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:]
    with tifffile.TiffFile(tiff(packed.reshape(len(GREY), -1), metadata=None), mode="r+") as file:
        file.pages.first.tags["ImageWidth"].overwrite(GREY.shape[1])
        file.pages.first.tags["BitsPerSample"].overwrite(12)
    close(whole("t.tif"), samples * (65535 / 4095), 0.5)


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("run_lengths", [False, True])
def test_16_bit_sgi(run_lengths, channels):
    samples = RANDOM.integers(0, 65535, (5, 7, channels), np.uint16)
    lines = [line.astype(">u2").tobytes() for plane in samples[::-1].transpose(2, 0, 1) for line in plane]
    header = struct.pack(">hBBHHHH", 474, run_lengths, 2, 2 + (channels > 1), 7, 5, channels).ljust(
        512, b"\0"
    )
    if run_lengths:
        lines = [struct.pack(">H", 0x80 | 7) + line + bytes(2) for line in lines]
        starts = 512 + 8 * len(lines) + len(lines[0]) * np.arange(len(lines))
        header += np.array([*starts, *map(len, lines)], ">u4").tobytes()
    assert np.array_equal(whole(put("t.sgi", header + b"".join(lines))), samples.squeeze())


@pytest.mark.parametrize(
    ("photometric", "extras", "alpha"),
    [("minisblack", [0, 0, 0, 2], 4), ("minisblack", [0, 2, 0], 2), ("rgb", [0, 2], 4), ("rgb", [2, 0], 3)],
)
def test_alpha_among_several_bands(photometric, extras, alpha):
    samples = RANDOM.integers(0, 255, (20, 24, len(extras) + (3 if photometric == "rgb" else 1)), np.uint8)
    name = tiff(samples, photometric=photometric, planarconfig="contig", extrasamples=extras)
    for written in both_ways(name):
        assert np.array_equal(written[..., -1], samples[..., alpha])
        assert psnr(np.delete(samples, alpha, axis=2), written[..., :-1]) >= 35


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_alpha_is_not_inverted_with_min_is_white(dtype):
    white = np.iinfo(dtype).max
    samples = RANDOM.integers(0, white, (9, 11, 2), dtype)
    written = whole(tiff(samples, photometric="miniswhite", planarconfig="contig", extrasamples=[2]))
    assert np.array_equal(written, np.dstack([white - samples[..., 0], samples[..., 1]]))


def test_no_data_does_not_touch_alpha():
    samples = np.dstack([GREY | 1, GREY & 128])
    name = tiff(samples, planarconfig="contig", extrasamples=[2], extratags=[(NO_DATA, "s", 0, "0")])
    assert np.array_equal(whole(name), samples)


@pytest.mark.parametrize("thumbnail", [{"subfiletype": 1}, {"subfiletype": 1, "subifds": 1}, {}])
@pytest.mark.parametrize("palette", [False, True])
def test_a_thumbnail_before_the_picture(thumbnail, palette):
    colours = {"colormap": np.tile(np.arange(256, dtype=np.uint16) * 257, (3, 1))} if palette else {}
    with tifffile.TiffWriter("t.tif") as file:
        file.write(GREY[:16, :16], metadata=None, **thumbnail)
        file.write(GREY, metadata=None, **colours)
    assert np.array_equal(np.atleast_3d(whole("t.tif"))[..., 0], GREY)


@pytest.mark.parametrize("imagej", [True, False])
def test_a_stack_with_one_page(imagej):
    stack = RANDOM.integers(0, 999, (5, 12, 14), np.uint16)
    assert np.array_equal(whole(tiff(stack, imagej=imagej, truncate=True)), stack.transpose(1, 2, 0))
    os.truncate("t.tif", os.path.getsize("t.tif") - 500)
    run("compress-image t.tif", code=1)


@pytest.mark.parametrize(
    ("given", "written"),
    [
        *[("png", suffix) for suffix in ["png", "tif", "jpg", "bmp"]],
        *[(suffix, "png") for suffix in ["tif", "jpg", "bmp"]],
    ],
)
def test_dpi_is_kept(given, written):
    Image.fromarray(GREY).save(f"t.{given}", dpi=(300, 600))
    run(f"compress-image t.{given} -k 5 -o a.{written}")
    run(f"compress-image t.{given} -o b.pcai")
    run(f"reconstruct b.pcai -o b.{written}")
    run(f"reduce t.{given} -k 5 --reconstruct -o c.{written}")
    for name in "abc":
        close([*map(float, Image.open(f"{name}.{written}").info["dpi"])], [300, 600], 0.02)


@pytest.mark.parametrize("suffix", ["webp", "avif"])
def test_dpi_travels_in_exif_and_turns_with_the_picture(suffix):
    tiff(GREY, resolution=(100, 200), resolutionunit="centimeter", extratags=[(274, "H", 1, 6)])
    run(f"compress-image t.tif -k 5 -o a.{suffix}")
    run(f"compress-image a.{suffix} -k 5 -o b.png")
    close(Image.open("b.png").info["dpi"], [508, 254], 0.02)


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg"])
def test_no_dpi_is_made_up(suffix):
    Image.fromarray(GREY).save(f"t.{suffix}")
    run(f"compress-image t.{suffix} -k 5 -o o.png")
    assert "dpi" not in Image.open("o.png").info


def test_a_bare_codestream_and_a_grey_map_are_what_they_are_called():
    Image.fromarray(np.dstack([GREY] * 3)).save("t.png")
    run("compress-image t.png -o o.j2k")
    assert Path("o.j2k").read_bytes().startswith(b"\xff\x4f")
    assert "colour" in run("compress-image t.png -o o.pgm", code=1).errors


def test_a_batch_totals_its_bytes_and_counts_the_files_that_grew():
    os.mkdir("in")
    for name in ("a.jpg", "b.jpg", "c.bmp"):
        Image.fromarray(GREY).save(f"in/{name}", quality=20)
    last_line = run("compress-image in --out-dir out").errors.splitlines()[-1]
    totals = [sum(file.stat().st_size for file in Path(folder).iterdir()) for folder in ("in", "out")]
    assert re.findall(r"([\d,]+) bytes", last_line) == [f"{total:,}" for total in totals]
    assert "2 of 3 grew" in last_line


@pytest.mark.parametrize("count", [2, 3, 5])
def test_fits_planes_are_bands(count):
    planes = np.stack([np.roll(GREY, 7 * at, axis=1) for at in range(count)])
    fits(np.concatenate(planes[::-1]), f"NAXIS3  = {count}")
    close(
        run("reduce t.fits --bands -k 2").scores, svd(planes.reshape(count, -1).T, "none").scores[:, :2], 1e-6
    )
    fits(planes[0], f"NAXIS3  = {count}")
    run("reduce t.fits --bands", code=1)
