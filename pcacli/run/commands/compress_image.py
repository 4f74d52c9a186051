"""The compress-image command: a rebuilt picture, a sheet that compares several, or an archive."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson

from pcacli.compress.archive import MAGIC as ARCHIVE_MAGIC
from pcacli.compress.textbook import Textbook
from pcacli.data.pixels.picture import Picture, Pixels
from pcacli.errors import Note, PcaError, UsageError, counted, naming_file
from pcacli.formats import format_by_name
from pcacli.formats.picture.decode import decode_picture
from pcacli.formats.picture.encode import codec_for, encode_picture, is_exact, require_room
from pcacli.formats.picture.entry import PICTURE
from pcacli.formats.picture.naming import likely_suffix, suffix_for
from pcacli.options import DEFAULT_PSNR, CompressOptions, flag
from pcacli.pca.method import Keep
from pcacli.run.command import Command
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import beside, is_archive_name
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_ALWAYS_COMPRESSED = 64 << 20  # samples, however small the file. Each takes over 16 bytes of memory here


class _Compressed(NamedTuple):
    content: bytes
    psnr: float
    facts: list[str]
    figures: dict[str, Any]  # for the JSON report


_Compressor = Callable[[Picture, CompressOptions, str, list[Note]], _Compressed]


def compress_image_command(options: CompressOptions) -> Command:
    return Command(
        run=partial(compress_image, options),
        settings=options,
        suffix=lambda item: _asked_suffix(options) or likely_suffix(item.path),
        require_format=_require_format,
        reads=lambda path: format_by_name(path) is PICTURE,
        needs_out_dir=False,
    )


def compress_image(options: CompressOptions, items: Sequence[Item], job: Job) -> Summary:
    output = job.write_options.output
    draft = job.outputs.draft(output) if output else None
    input = job.input(items[0])
    picture = decode_picture(input, options.grey)
    if draft is None:
        suffix = _asked_suffix(options) or suffix_for(
            picture.pixels.dtype, picture.colour, bool(picture.place)
        )
        draft = job.outputs.draft(beside(items[0].path, suffix))
    notes = list(picture.notes)
    picture = picture.widen(notes)
    with naming_file(input.name):
        if not input.start.startswith(ARCHIVE_MAGIC):
            require_proportion(picture.pixels.size, input.size, _ALWAYS_COMPRESSED)
        compressed = _compressor(options, draft.name)(picture, options, draft.name, notes)
    draft.write(compressed.content)

    sizes = input.size, len(compressed.content)
    facts = [_read_fact(input, picture), *compressed.facts, _wrote_fact(draft.name, *sizes)]
    summary = Summary(input.name, facts, notes, sizes=sizes)
    if options.format == "json":
        report = _json_report(input, draft.name, compressed)
        if draft.is_standard_output:  # the picture is there, so the report goes to standard error
            summary.facts = [report]
        else:
            summary.text = report + "\n"
    return summary


def _require_format(path: str) -> None:
    if not is_archive_name(path):
        codec_for(path)


def _asked_suffix(options: CompressOptions) -> str | None:
    if options.size:
        return "pcai"
    return "png" if options.compare else None


def _compressor(options: CompressOptions, path: str) -> _Compressor:
    _, suffix = os.path.splitext(path)
    if is_archive_name(path) or (options.size and not suffix):
        return _as_archive
    return _as_sheet if options.compare else _as_picture


def _as_picture(picture: Picture, options: CompressOptions, path: str, notes: list[Note]) -> _Compressed:
    if options.size:
        raise UsageError("--size is for archives", "name the output .pcai")
    require_room(picture, path)
    psnr_in_file = partial(_psnr_in_file, picture, path)
    textbook = Textbook.of(picture, options.patch)
    if options.components or options.variance:
        wanted_psnr = 0.0
        solution = textbook.solve(Keep(options.components or 1, options.variance or 0))
    else:
        wanted_psnr = options.psnr or DEFAULT_PSNR
        solution = textbook.solve_for(wanted_psnr, psnr_in_file)
    pixels = textbook.rebuild(solution)
    psnr = psnr_in_file(pixels)
    if psnr < wanted_psnr:
        message = f"as {codec_for(path)} this picture reaches only {psnr:.2f} dB"
        raise PcaError(message, "write a .png or a .tif, or lower --psnr")

    k = solution.k
    if options.components and options.components > k:
        notes.append(Note(f"the rank is {k}, so that many components are kept, not {options.components}"))
    stored = textbook.stored_numbers(k)
    facts = [
        f"kept: {counted(k, 'component')}, {_quality(psnr)}",
        f"stored numbers: {stored:,}, with basis and mean, against {counted(picture.pixels.size, 'sample')}",
    ]
    figures = {"components": k, "stored_numbers": stored, "eigenvalues": solution.eigenvalues.tolist()}
    return _Compressed(encode_picture(replace(picture, pixels=pixels), path, notes), psnr, facts, figures)


def _psnr_in_file(original: Picture, path: str, pixels: Pixels) -> float:
    """A lossy codec adds an error of its own."""
    if not is_exact(path):
        content = encode_picture(replace(original, pixels=pixels), path, [])
        decoded = decode_picture(Input(path, content))
        pixels = np.broadcast_to(decoded.pixels[..., : original.shape[2]], original.shape)
    return original.psnr(pixels)


def _as_sheet(picture: Picture, options: CompressOptions, path: str, notes: list[Note]) -> _Compressed:
    from pcacli.compress.sheet import draw_sheet

    assert options.compare
    textbook = Textbook.of(picture, options.patch)
    solution = textbook.solve(Keep(max(options.compare)))
    panels = [(picture, f"original\n{picture.pixels.size:,} numbers")]
    facts = []
    figures: list[dict[str, Any]] = []
    for k in dict.fromkeys(min(k, solution.k) for k in options.compare):
        pixels = textbook.rebuild(solution.first(k))
        psnr = picture.psnr(pixels)
        stored = textbook.stored_numbers(k)
        caption = [f"k = {k}, {_quality(psnr)}", f"{stored:,} numbers ({stored / pixels.size:.0%})"]
        panels.append((replace(picture, pixels=pixels), "\n".join(caption)))
        facts.append(", ".join(caption))
        figures.append({"components": k, "psnr": psnr, "stored_numbers": stored})
    content = encode_picture(draw_sheet(panels), path, notes)
    return _Compressed(content, figures[-1]["psnr"], facts, {**figures[-1], "panels": figures})


def _as_archive(picture: Picture, options: CompressOptions, path: str, notes: list[Note]) -> _Compressed:
    from pcacli.compress.archive.encode import encode

    if unfit := [name for name in options.given() if name in ("components", "variance", "compare", "patch")]:
        message = f"{flag(unfit[0])} is for pictures; an archive is made to --psnr or --size"
        raise UsageError(message, "or name the output .png")
    content, psnr = encode(picture, options.psnr or DEFAULT_PSNR, options.size)
    height, width, _ = picture.shape
    fact = f"archive: {_quality(psnr)}, {8 * len(content) / (height * width):.3g} bits a pixel"
    return _Compressed(content, psnr, [fact], {})


def _quality(psnr: float) -> str:
    return f"PSNR {psnr:.2f} dB" if psnr < math.inf else "exact"


def _read_fact(input: Input, picture: Picture) -> str:
    height, width, channels = picture.shape
    return f"read: {input.name} ({width}×{height}, {counted(channels, 'channel')} of {picture.pixels.dtype})"


def _wrote_fact(path: str, bytes_in: int, bytes_out: int) -> str:
    ratio = bytes_out / bytes_in
    change = f"{1 - ratio:.0%} smaller" if ratio < 1 else f"{ratio:.2f} times the size"
    return f"wrote: {path}, {bytes_out:,} bytes against {bytes_in:,} ({change})"


def _json_report(input: Input, path: str, compressed: _Compressed) -> str:
    report = {
        "file": input.name.encode(errors="replace").decode(),
        "output": path.encode(errors="replace").decode(),
        "psnr": compressed.psnr,  # an infinite one becomes null
        "bytes_in": input.size,
        "bytes_out": len(compressed.content),
        **compressed.figures,
    }
    return orjson.dumps(report).decode()
