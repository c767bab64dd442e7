"""Writes the tables and plots of docs/validation.md. From the repository's root:

python -m validation [SECTION ...] --data FOLDER
"""

import argparse
import os
import re
from importlib import import_module
from pathlib import Path

from seasmoke.writers.tables import figure

DOCS = Path(__file__).parents[1] / "docs"
SECTIONS = {"fire": False, "light": False, "ocean": True, "snow": True, "particles": True}  # and whether it needs data

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("sections", nargs="*", metavar="SECTION", default=list(SECTIONS), help=", ".join(SECTIONS))
parser.add_argument("--data", type=Path, default=os.environ.get("SEASMOKE_REFERENCE_DATA"), help="see that page")
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"there is no section {unknown.pop()}. Choose from {', '.join(SECTIONS)}.")
for name in options.sections:
    if SECTIONS[name] and not options.data:
        print(f"{name}: left as it is, for lack of --data")
        continue
    with figure(DOCS / "pictures" / f"validation-{name}.png", "", (9, 3.6)) as plots:
        tables = import_module(f"validation.{name}").tables(plots, options.data)
    text = "\n\n".join(
        "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]) for head, *rows in tables
    )
    page, block = (
        DOCS / "validation.md",
        f"<!-- {name} -->\n{text}\n\n![Plots of these](pictures/validation-{name}.png)\n<!-- -->",
    )
    page.write_text(re.sub(f"(?s)<!-- {name} -->.*?<!-- -->", block, page.read_text("utf-8")), "utf-8")
    print(text, end="\n\n", flush=True)
