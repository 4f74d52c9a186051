"""How long pictures take."""

import shlex
from pathlib import Path

from PIL import Image

from bench.timing import PCACLI, heading, output, peer, race, row


def speed(photos: list[Path]) -> None:
    first = Image.open(photos[0])
    first.convert("L").save("grey.png")
    first.convert("RGB").save("colour.png")
    _mosaic(photos, (4000, 3000)).save("large.png")
    sides = ("scikit-learn, k = 50", "pcacli, k = 50", "to .pcai at 35 dB", "from .pcai")
    heading("Pictures (seconds / peak MB)", "Picture", *sides, "Lead at k = 50")
    for name, path in (("grey", "grey.png"), ("colour", "colour.png"), ("grey mosaic", "large.png")):
        lines = [
            f"{peer('picture.py')} {path} 50 {{out}}.png",
            f"{PCACLI} compress-image -q {path} -k 50 -o {{out}}.png",
            f"{PCACLI} compress-image -q {path} -o {{out}}.pcai",
            f"{PCACLI} reconstruct -q {output(sides[2])}.pcai -o {{out}}.png",
        ]
        times = list(race(dict(zip(sides, lines, strict=True)), 3).values())
        row(
            "{}×{} ".format(*Image.open(path).size) + name,
            *times,
            f"{times[0].seconds / times[1].seconds:.2f}×",
        )

    line = f"{PCACLI} compress-image -q {shlex.quote(str(photos[0].parent))} --to pcai --out-dir {{out}}"
    heading(f"{len(photos)} photos to .pcai", "Cores", "Seconds / peak MB")
    for cores, timing in race({"all": line, "one": f"taskset -c 0 {line}"}, 2).items():
        row(cores, timing)


def _mosaic(photos: list[Path], size: tuple[int, int]) -> Image.Image:
    """The photos, enlarged to fill a grid. No two tiles are the same, or the rank would be low."""
    mosaic, tile = Image.new("L", size), (size[0] // 4, size[1] // 3)
    for at in range(12):
        photo = Image.open(photos[at % len(photos)]).convert("L")
        mosaic.paste(photo.crop((at, at, *photo.size)).resize(tile), (at % 4 * tile[0], at // 4 * tile[1]))
    return mosaic
