"""Prints the fire tables of docs/validation.md.

python benchmarks/validate_fire.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fire_measures import HEIGHTS, against_heskestad, against_mccaffrey

FIRES = [(15, 0.15), (15, 0.3), (100, 0.4), (500, 1.0), (2000, 1.0), (2000, 2.0)]

print("| Power | Burner | Height, draft | Height, standard | Released power |\n|---|---|---|---|---|")
for kilowatts, diameter in FIRES:
    (draft, _), (standard, power) = (against_heskestad(kilowatts, diameter, level) for level in ("draft", "standard"))
    print(f"| {kilowatts} kW | {diameter} m | {draft:.2f} | {standard:.2f} | {power.min():.2f}–{power.max():.2f} |")

print(f"\n| Cell | | {' | '.join(f'{height} m' for height in HEIGHTS)} |\n|---|---|---|---|---|---|")
for cell in (0.04, 0.03, 0.02):
    for name, ratios in zip(("speed", "temperature rise"), against_mccaffrey(cell=cell)):
        print(f"| {100 * cell:.0f} cm | {name} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |")
