"""Prints the tables of docs/performance.md. From the repository's root:

    python -m benchmarks [TABLE ...] [--device cpu] [--peers FOLDER --bpy PYTHON --warp PYTHON]

See `peers.py` for what the peers need.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

TABLES = ["peers", "scaling", "starting", "built_in", "features", "exporting", "viewer", "hashing"]

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("tables", nargs="*", metavar="TABLE", default=TABLES, help=", ".join(TABLES))
parser.add_argument("--device", default="cpu")
parser.add_argument("--only", default="", help="a regular expression for the rows to time")
parser.add_argument("--peers", type=Path, metavar="FOLDER", help="of the peers' scripts")
parser.add_argument("--bpy", default=sys.executable, metavar="PYTHON", help="one that has Blender's module")
parser.add_argument("--warp", default=sys.executable, metavar="PYTHON", help="one that has Warp and SciPy")
options = parser.parse_args()
if unknown := set(options.tables) - set(TABLES):
    parser.error(f"there is no table {unknown.pop()}. Choose from {', '.join(TABLES)}.")
for name in options.tables:
    for row in import_module(f"benchmarks.{name}").rows(options):
        print(row, flush=True)
    print()
