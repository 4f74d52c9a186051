"""GeoTIFFs, which GDAL writes and reads back."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.control import GroundControlPoint
from support import SHARED, close, low_rank, needs_shared, peak_megabytes, psnr, run, svd

import pcacli

GRID = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 399_960, 0, -10, 5_200_020)}


def scene(height=70, width=90, bands=5, dtype="uint16"):
    """Bands first, as GDAL has them."""
    return (5000 + 200 * low_rank(height * width, bands, 3)).T.reshape(bands, height, width).astype(dtype)


def write(name, bands, mask=None, **profile):
    count, height, width = bands.shape
    with rasterio.open(name, "w", "GTiff", width, height, count, dtype=bands.dtype, **GRID | profile) as file:
        file.write(bands)
        if mask is not None:
            file.write_mask(mask)
    return name


def opened(name):
    with rasterio.open(name) as file:
        return file.read(masked=True), (file.crs, file.transform, str(file.gcps)), file.nodata


def require_scores(name, bands, valid, k=3):
    scores, _, no_data = opened(name)
    assert np.isnan(no_data) and scores.dtype == np.float32 and (scores.mask == ~valid).all()
    close(scores.data[:, valid].T, svd(bands[:, valid].T, "none").scores[:, :k], 1e-3)


def with_corner(bands, mark, rows=30):
    valid = np.add.outer(np.arange(bands.shape[1]), np.arange(bands.shape[2])) >= rows
    bands[:, ~valid] = mark
    return valid


@pytest.mark.parametrize(
    "dtype, profile",
    [
        ("uint16", {"nodata": 0}),
        ("uint16", {"nodata": 0, "tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": True}),
        (
            "int16",
            {"nodata": -9999, "interleave": "band", "compress": "lzw", "predictor": 2, "blockysize": 8},
        ),
        ("int16", {"nodata": -9999, "interleave": "band", "endianness": "big", "blockysize": 70}),
        (
            "float32",
            {"nodata": float(np.finfo("f4").min), "compress": "zstd", "tiled": True, "bigtiff": "yes"},
        ),
        ("float64", {"nodata": np.nan, "transform": rasterio.Affine(8, 3, 100, 3, -8, 50)}),
        ("float32", {"nodata": np.nan, "compress": "lerc_zstd"}),
        ("int16", {"nodata": -1, "profile": "GeoTIFF"}),  # the value is in an .aux.xml
        ("uint32", {"nodata": 2**32 - 1, "crs": "+proj=laea +lat_0=12.5 +lon_0=33 +ellps=GRS80"}),
    ],
)
def test_every_output_keeps_the_place_and_no_data(dtype, profile):
    bands = scene(dtype=dtype)
    valid = with_corner(bands, profile["nodata"], rows=40)
    _, place, no_data = opened(write("s.tif", bands, **profile))
    done = run("reduce s.tif --bands -k 3 --save-model m.json -o scores.tif")
    assert "warning" not in done.errors
    require_scores("scores.tif", bands, valid)
    assert opened("scores.tif")[1] == place

    run("reduce s.tif --bands -k 3 --reconstruct -o denoised.tif")
    run("reconstruct scores.tif --model m.json -o rebuilt.tif")
    run("compress-image s.tif --psnr 40")
    run("compress-image s.tif --psnr 40 -o s.pcai")
    run("reconstruct s.pcai -o opened.tif")
    for name in ("denoised.tif", "rebuilt.tif", "s.pca.tif", "opened.tif"):
        pixels, own_place, own_no_data = opened(name)
        assert own_place == place and pixels.dtype == dtype and (pixels.mask == ~valid).all()
        np.testing.assert_equal(own_no_data, no_data)
        assert psnr(pixels.data[:, valid], bands[:, valid], float(np.ptp(bands[:, valid]))) > 35


def test_a_large_scene_goes_by_windows():
    bands = np.tile(scene(100, 100, 8), (1, 31, 33))
    valid = with_corner(bands, 0, rows=3500)  # over half
    write("s.tif", bands, nodata=0, tiled=True)
    assert peak_megabytes("reduce", "s.tif", "--bands", "-k", "2", "-o", "o.tif") < 300  # as float64, 650
    values = bands[:, valid].astype(float)
    variances = np.linalg.eigvalsh(np.cov(values))[::-1]
    scores, place, _ = opened("o.tif")
    assert place == opened("s.tif")[1] and (scores.mask == ~valid).all()
    np.testing.assert_allclose(
        scores.data[:, valid].var(axis=1, ddof=1, dtype=float), variances[:2], rtol=1e-6
    )
    close(scores[:, -1, -50:], scores[:, -101, -150:-100], 0)


def test_control_points_are_kept():
    points = [GroundControlPoint(*own) for own in [(0, 0, 10, 50), (0, 90, 11, 50), (70, 0, 10, 49)]]
    write("s.tif", scene(), transform=None, gcps=points, crs="EPSG:4326")
    run("reduce s.tif --bands -k 1 -o o.tif")
    assert opened("o.tif")[1] == opened("s.tif")[1]


@pytest.mark.parametrize("how", ["mask", "mask file", "alpha"])
def test_a_mask_or_alpha_tells_of_no_data(how):
    bands = (scene(bands=3) // 50).astype("uint8")
    valid = with_corner(bands, 255)
    if how != "alpha":
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=how == "mask"):
            write("s.tif", bands, valid)
    else:
        write("s.tif", np.vstack([bands, np.uint8(255) * valid[None]]), photometric="rgb", alpha="yes")
    run("reduce s.tif --bands -k 2 -o o.tif")
    require_scores("o.tif", bands, valid, 2)
    run("reduce s.tif --bands -k 3 --reconstruct -o back.tif")
    pixels = opened("back.tif")[0][:3]
    assert (pixels.mask == ~valid).all()
    close(pixels.data[:, valid], bands[:, valid], 1e-3)


def test_filling_gaps_leaves_no_data_alone():
    bands = scene()
    valid = with_corner(bands, 0)
    bands[2, 50, 50] = 0
    run(f"reduce {write('s.tif', bands, nodata=0)} --bands -k 3 --missing mean -o o.tif")
    filled = bands.astype(float)
    filled[2, 50, 50] = bands[2][bands[2] > 0].mean()
    require_scores("o.tif", filled, valid)


def test_a_rebuilt_pixel_never_turns_into_no_data():
    bands = np.maximum(scene(dtype="int32") - 5000, 1).astype("uint16")
    run(f"reduce {write('s.tif', bands, nodata=0)} --bands -k 1 --reconstruct -o o.tif")
    assert opened("o.tif")[0].min() == 1 and not opened("o.tif")[0].mask.any()


def test_stack_takes_a_file_for_each_band():
    bands = scene()
    valid = with_corner(bands, 0)
    names = [write(f"B{at}.tif", band[None], nodata=0, tiled=at % 2) for at, band in enumerate(bands)]
    run("reduce --stack -k 3 --save-model m.json -o o.tif", *names)
    require_scores("o.tif", bands, valid)
    assert opened("o.tif")[1] == opened("B0.tif")[1]
    run(f"reduce {write('all.tif', bands, nodata=0)} --model m.json -o again.tif")
    assert Path("again.tif").read_bytes() == Path("o.tif").read_bytes()
    assert "5 columns" in run("explain --stack", *names).errors
    run("check --stack --model m.json -o rows.csv", *names)
    close(pcacli.fit(names, 3, stack=True).eigenvalues, svd(bands[:, valid].T, "none").eigenvalues[:3])


@pytest.mark.parametrize(
    "height, profile, mention",
    [
        (35, {}, "90×35"),
        (70, {"crs": "EPSG:32634"}, "coordinate system"),
        (70, {"transform": rasterio.Affine(10, 0, 399_965, 0, -10, 5_200_020)}, "another place"),
    ],
)
def test_stack_refuses_another_grid(height, profile, mention):
    write("a.tif", scene(bands=1))
    write("b.tif", scene(height, bands=1), **profile)
    assert mention in run("reduce a.tif b.tif --stack -o o.tif", code=1).errors


def test_a_preview_is_stretched_between_two_percentiles():
    bands = scene()
    valid = with_corner(bands, 0)
    run(f"reduce {write('s.tif', bands, nodata=0)} --bands -k 3 -o o.png")
    scores = svd(bands[:, valid].T, "none").scores[:, :3]
    low, high = np.percentile(scores, [2, 98], axis=0)
    levels = np.asarray(Image.open("o.png"))
    close(levels[valid], np.clip((scores - low) / (high - low), 0, 1) * 255, 0.51)
    assert not levels[~valid].any()


@pytest.mark.parametrize("offset, last", [(1e9, 0.1), (0, 1e-6)], ids=["offset", "steep"])
def test_the_promised_accuracy(offset, last):
    random = np.random.default_rng(0)
    values = (
        random.normal(size=(400 * 400, 6)) * np.geomspace(1, last, 6) @ random.normal(size=(6, 6)) + offset
    )
    write("s.tif", values.T.reshape(6, 400, 400), tiled=True)
    eigenvalues = pcacli.fit("s.tif", 5, bands=True).eigenvalues
    np.testing.assert_allclose(eigenvalues, svd(values, "none").eigenvalues[:5], rtol=1e-6)


@pytest.mark.parametrize("profile", [{}, {"tiled": True, "compress": "deflate"}])
def test_a_cut_file_is_refused(profile):
    content = Path(write("s.tif", scene(), **profile)).read_bytes()
    Path("s.tif").write_bytes(content[:-5000])
    assert "cannot read" in run("reduce s.tif --bands -o o.tif", code=1).errors


@needs_shared
def test_a_real_scene():
    path = SHARED / "images" / "other" / "L7_ETMs.tif"
    run("reduce --bands -k 3 -o o.tif", path)
    bands, place, _ = opened(path)
    assert opened("o.tif")[1] == place
    require_scores("o.tif", bands.data, np.ones(bands.shape[1:], bool))


@pytest.mark.parametrize(
    "scales, scale", [((0.0001, 0.01, 1), "std"), ((0.5, 1, 1), "std"), ((0.01,) * 3, "none")]
)
def test_bands_of_different_scales_are_standardised(scales, scale):
    bands = scene(bands=3)
    with rasterio.open(write("s.tif", bands), "r+") as file:
        file.scales = scales
    pixels = bands.reshape(3, -1).T
    close(run("reduce s.tif --bands -k 2").scores, svd(pixels, scale).scores[:, :2], 1e-6)
    close(run("reduce s.tif --bands -k 2 --scale none").scores, svd(pixels, "none").scores[:, :2], 1e-6)
