"""The compress-image command."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import orjson

from pcacli.compress.textbook import Textbook
from pcacli.data.pixels.picture import Picture, Pixels
from pcacli.errors import Note, PcaError, UsageError, counted, naming_file
from pcacli.formats.picture.decode import read_picture
from pcacli.formats.picture.encode import encode_picture, format_of, is_exact, require_room, suffix_for
from pcacli.formats.picture.format import ARCHIVE, needs_tiff
from pcacli.options import DEFAULT_PSNR, CompressOptions, flag
from pcacli.pca.method import Keep
from pcacli.run.batch import Command
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import beside, is_archive_name, is_picture_name
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_ALWAYS_COMPRESSED = 64 << 20  # samples, however small the file. Each takes over 16 bytes of memory here


@dataclass
class Result:
    content: bytes
    psnr: float
    facts: list[str]
    figures: dict[str, Any] = field(default_factory=dict)  # for the JSON report


def compress_command(options: CompressOptions) -> Command:
    return Command(
        partial(compress, options),
        partial(_suffix, options),
        _require_format,
        is_picture_name,
        needs_out_dir=False,
    )


def _require_format(path: str) -> None:
    if not is_archive_name(path):
        format_of(path)


def compress(options: CompressOptions, items: Sequence[Item], job: Job) -> Summary:
    named = job.outputs.draft(job.writing.output) if job.writing.output else None
    input = job.input(items[0])
    picture = read_picture(input, options.grey)
    suffix = _asked_suffix(options) or suffix_for(picture.samples.dtype, picture.colour)
    draft = named or job.outputs.draft(beside(items[0].path, suffix))
    path, notes = draft.name, list(picture.notes)
    picture = picture.widened(notes)
    is_archive = is_archive_name(path) or (suffix == "pcai" and not os.path.splitext(path)[1])
    make = _archive if is_archive else _sheet if options.compare else _textbook
    with naming_file(input.name):
        if not input.start.startswith(ARCHIVE):
            require_proportion(picture.samples.size, input.size, _ALWAYS_COMPRESSED)
        result = make(picture, options, path, notes)
    draft.write(result.content)

    bytes_in, bytes_out = sizes = input.size, len(result.content)
    change = (
        f"{1 - bytes_out / bytes_in:.0%} smaller"
        if bytes_out < bytes_in
        else f"{bytes_out / bytes_in:.2f} times the size"
    )
    height, width, channels = picture.shape
    facts = [
        f"read: {input.name} ({width}×{height}, {counted(channels, 'channel')} of {picture.samples.dtype})",
        *result.facts,
        f"wrote: {path}, {bytes_out:,} bytes against {bytes_in:,} ({change})",
    ]
    if options.format == "text":
        return Summary(input.name, facts, notes, sizes=sizes)
    report = {
        "file": input.name.encode(errors="replace").decode(),
        "output": path.encode(errors="replace").decode(),
        "psnr": result.psnr,
        "bytes_in": bytes_in,
        "bytes_out": bytes_out,
    }
    line = orjson.dumps({**report, **result.figures}).decode()  # an infinite PSNR becomes null
    if draft.is_standard_output:
        return Summary(input.name, [line], notes, sizes=sizes)
    return Summary(input.name, facts, notes, line + "\n", sizes=sizes)


def _asked_suffix(options: CompressOptions) -> str | None:
    return "pcai" if options.size else "png" if options.compare else None


def _suffix(options: CompressOptions, item: Item) -> str:
    return _asked_suffix(options) or ("tif" if needs_tiff(item.path) else "png")


def _quality(psnr: float) -> str:
    return f"PSNR {psnr:.2f} dB" if psnr < math.inf else "exact"


def _textbook(picture: Picture, options: CompressOptions, path: str, notes: list[Note]) -> Result:
    if options.size:
        raise UsageError("--size is for archives", "name the output .pcai")

    def as_decoded(samples: Pixels) -> float:
        if not is_exact(path):
            decoded = read_picture(Input(path, encode_picture(replace(picture, samples=samples), path, [])))
            samples = np.broadcast_to(decoded.samples[..., : picture.shape[2]], picture.shape)
        return picture.psnr(samples)

    format = require_room(picture, path)
    textbook, wanted = Textbook.of(picture, options.patch), 0.0
    if options.components or options.variance:
        model = textbook.fit(Keep(options.components or 1, options.variance or 0))
    else:
        model = textbook.fit_for(wanted := options.psnr or DEFAULT_PSNR, as_decoded)
    samples = textbook.rebuilt(model)
    if (psnr := as_decoded(samples)) < wanted:
        raise PcaError(
            f"as {format} this picture reaches only {psnr:.2f} dB",
            "write a .png or a .tif, or lower --psnr",
        )
    if options.components and options.components > model.k:
        notes.append(
            Note(f"the rank is {model.k}, so that many components are kept, not {options.components}")
        )
    stored = textbook.stored_numbers(model.k)
    facts = [
        f"kept: {counted(model.k, 'component')}, {_quality(psnr)}",
        f"stored numbers: {stored:,}, with basis and mean, against {counted(picture.samples.size, 'sample')}",
    ]
    figures = {"components": model.k, "stored_numbers": stored, "eigenvalues": model.eigenvalues.tolist()}
    return Result(encode_picture(replace(picture, samples=samples), path, notes), psnr, facts, figures)


def _sheet(picture: Picture, options: CompressOptions, path: str, notes: list[Note]) -> Result:
    from pcacli.compress.sheet import sheet

    assert options.compare
    textbook = Textbook.of(picture, options.patch)
    model = textbook.fit(Keep(max(options.compare)))
    panels, rows = [(picture, f"original\n{picture.samples.size:,} numbers")], list[dict[str, Any]]()
    for k in dict.fromkeys(min(k, model.k) for k in options.compare):
        samples = textbook.rebuilt(model.first(k))
        psnr, stored = picture.psnr(samples), textbook.stored_numbers(k)
        caption = f"k = {k}, {_quality(psnr)}\n{stored:,} numbers ({stored / samples.size:.0%})"
        panels.append((replace(picture, samples=samples), caption))
        rows.append({"components": k, "psnr": psnr, "stored_numbers": stored})
    facts = [caption.replace("\n", ", ") for _, caption in panels[1:]]
    return Result(encode_picture(sheet(panels), path, notes), psnr, facts, {**rows[-1], "panels": rows})


def _archive(picture: Picture, options: CompressOptions, path: str, notes: list[Note]) -> Result:
    from pcacli.compress.archive.encode import encode

    if unfit := [name for name in options.given() if name in ("components", "variance", "compare", "patch")]:
        raise UsageError(
            f"{flag(unfit[0])} is for pictures; an archive is made to --psnr or --size",
            "or name the output .png",
        )
    content, psnr = encode(picture, options.psnr or DEFAULT_PSNR, options.size)
    return Result(
        content,
        psnr,
        [f"archive: {_quality(psnr)}, {8 * len(content) / picture.samples[..., 0].size:.3g} bits a pixel"],
    )
