"""Usage: python -m bench [SECTION ...] [OPTION ...]. See --help."""

import argparse
import compileall
import os
import sys
import sysconfig
from pathlib import Path

SECTIONS = ("tables", "shapes", "forms", "folder", "large", "library", "gate", "pictures", "archive")
BLAS_PINS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")  # they would hold every side to an older processor


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--photos", type=Path, help="a folder of photos, for the sections on pictures")
    parser.add_argument("--bands", type=Path, help="a multi-band 8-bit TIFF, for the archive section")
    parser.add_argument("--tables", type=Path, nargs="*", default=[], help="more real tables, for the gate")
    parser.add_argument("--data", type=Path, default=Path("bench/data"), help="where to keep the made tables")
    parser.add_argument("--seed", type=int, default=0, help="for the inputs of the section large")
    parser.add_argument("--scanpy", help="the full path of a Python that has scanpy, as a further peer")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in (*BLAS_PINS, "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    for folder in (sysconfig.get_path("purelib"), "pcacli", "bench"):
        compileall.compile_dir(folder, quiet=2, workers=0)

    from bench import archive, gate, large, library, pictures, tables, timing

    print(f"{timing.processor()}; {os.process_cpu_count()} cores")

    photos = sorted(path.resolve() for path in options.photos.iterdir()) if options.photos else []
    real_tables = [path.resolve() for path in options.tables]
    bands = options.bands and options.bands.resolve()
    options.data.mkdir(parents=True, exist_ok=True)
    os.chdir(options.data)
    runs = {
        "tables": tables.five_tables,
        "shapes": tables.other_shapes,
        "forms": tables.forms_and_options,
        "folder": tables.folder,
        "large": lambda: large.three_jobs(options.seed, options.scanpy),
        "library": library.in_memory,
        "gate": lambda: gate.trust_and_cost(real_tables),
        "pictures": lambda: pictures.speed(photos),
        "archive": lambda: archive.sizes(photos, bands),
    }
    for section in options.sections or SECTIONS:
        if section in ("pictures", "archive") and not photos:
            print(f"\n{section}: skipped; name a folder of photos with PHOTOS= or --photos", file=sys.stderr)
        else:
            runs[section]()


if __name__ == "__main__":
    main()
