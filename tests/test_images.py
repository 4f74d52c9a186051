import shutil
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps
from support import SAMPLES, close, explain, files, psnr, run, svd

EDGE = np.array(
    [[0, 0, 255, 255], [0, 255, 255, 255], [255, 255, 0, 0], [0, 0, 0, 255], [10, 60, 200, 250]], np.uint8
)
CAMERA = SAMPLES / "camera.png"
RANDOM = np.random.default_rng(0)


def picture(name, samples, **options):
    Image.fromarray(samples).save(name, **options)
    return name


def pixels(name):
    return np.asarray(Image.open(name))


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


def test_further_pages_are_not_dropped_in_silence():
    Image.fromarray(EDGE).save("in.gif", save_all=True, append_images=[Image.fromarray(255 - EDGE)])
    assert "2 pages" in run("compress-image in.gif -q").errors


def test_a_comparison_sheet():
    report = run("compress-image --compare 5,25 --format json -o sheet.png", CAMERA).json
    close(
        [panel["psnr"] for panel in report["panels"]],
        [psnr(pixels(CAMERA), rank_k(pixels(CAMERA), k)) for k in (5, 25)],
    )
    assert Image.open("sheet.png").width > 3 * 512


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


def test_pictures_through_pipes():
    run("compress-image -k 1 -o out.png", picture("edge.png", EDGE))
    assert (
        run("compress-image - -k 1", stdin=Path("edge.png").read_bytes()).content
        == Path("out.png").read_bytes()
    )
    assert "cannot read" in run("compress-image -", stdin=CAMERA.read_bytes()[:5000], code=1).errors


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


def test_pictures_with_one_stem_get_their_own_outputs():
    run("compress-image -k 1", picture("x.png", EDGE), picture("x.bmp", 255 - EDGE))
    assert files() == ["x.bmp", "x.bmp.pca.png", "x.png", "x.png.pca.png"]
