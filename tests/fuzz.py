"""Fuzz targets. The tests run seeded mutants through them; `make fuzz` runs them under atheris."""

import random
import struct
import sys
import warnings
import zlib
from pathlib import Path

GOLDEN = Path(__file__).parent / "golden"
TABLES = [
    b'Title\n# note\n,"a b",c,d\r\n"p\n""q""",1.5,$2,NA\r\nr,-3e2,"1,265",4\r\n'
    b"s,7,12%,5\r\nt,1,2,9\r\n,,,\r\n",
    b"sep=;\nid;2019;2020;\n007;1,5;2;\n8;1.234,5;9;\n9;3;4;\n",
    b"# x  y\n 1  2\n 3\t5\n 4  1\n",
    b"!a\n!b,1,1\nn,year,p,q\n-,,mm,%\nT:,5,5,2\nr,2001,-999,2 b\ns,2002,<1,7\nt,2003,-999,:\n"
    b"n,year,p,q\nu,2004,3,1\nTotal,2005,9,12\n\nNote: x\n* y",
    b"A\n,1999,2000\n1,2,3 kg\n2,4,1 kg\n3,1,1 kg\n\nB\n,c,d\n4,1,5\n5,7,2\n6,3,3\n```\n",
    b"n,p,q\n-,mm,%\nr,,\ns,,\n",
]
READINGS = [
    {"flags": True, "below": "half", "suspects": "drop"},
    {"flags": True, "below": "zero", "suspects": "keep", "transpose": True},
    {"table": 1, "columns": "*"},
    {"table": 2},
    {"header_row": 3, "lines": "5..9"},
    {"lines": "4..", "exclude_rows": "r*"},
    {"header": True},
]


def accepted(work):
    """True for a result, False for a clear refusal. Anything else is a fault, and is raised."""
    from pcacli import PcaError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            work()
    except PcaError:
        return False
    return True


def table(content):
    from pcacli.formats import csv
    from pcacli.formats.format import Expectation
    from pcacli.options import ReadOptions
    from pcacli.run.fit import Needs
    from pcacli.run.job import Job
    from pcacli.run.opening import orient
    from pcacli.run.pipeline import analyse_source
    from pcacli.system.inputs import Input

    def fit(options):
        source = csv.read(Input("fuzz", content), options, Expectation())
        analyse_source(orient(source, None), Job(options), Needs(), None)

    accepted(lambda: fit(ReadOptions(**READINGS[len(content) % len(READINGS)])))
    return accepted(lambda: fit(ReadOptions()))


def model(content):
    from pcacli.model.load import parse_model

    def use():
        solution = parse_model(content).kept
        solution.project(solution.scaling.means[None])

    return accepted(use)


def archive(content):
    from pcacli.compress.archive.decode import decode

    return accepted(lambda: decode(resealed(content)))


def resealed(content):
    """With its checksum made right, so that the checks behind it are reached."""
    return content[:20] + struct.pack("<I", zlib.crc32(content[:20] + content[24:])) + content[24:]


TARGETS = {"table": table, "model": model, "archive": archive}


def seeds(target):
    return (
        TABLES
        if target == "table"
        else [path.read_bytes() for path in sorted(GOLDEN.glob(f"{target}-*.[jp][sc]*"))]
    )


def mutants(target, count):
    pick, originals = random.Random(0), seeds(target)
    for _ in range(count):
        content = bytearray(pick.choice(originals))
        for _ in range(pick.randint(1, 3)):
            at, size = pick.randrange(len(content)), pick.choice([0, 1, 1, 1, 5])
            new = pick.choice(
                [pick.randbytes(size), bytes(pick.choices(content, k=pick.choice([0, 1, size])))]
            )
            content[at : at + size] = new
        yield bytes(content)


if __name__ == "__main__":
    import tempfile

    import atheris

    name = sys.argv[1]
    with atheris.instrument_imports(include=["pcacli"]):
        TARGETS[name](seeds(name)[0])
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(name)):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], TARGETS[name])
        atheris.Fuzz()
