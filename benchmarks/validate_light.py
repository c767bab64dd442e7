"""Prints the table of docs/validation.md that holds the renderer against a path tracer.

python benchmarks/validate_light.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from path_tracer import SUNS, cloud, frame_of, rendered, traced

COLORS, DEPTHS = {"soot": 0.04, "grey": 0.25, "white": 0.85}, (0.5, 2, 8, 30)

print(f"| Smoke | Sun | {' | '.join(f'τ = {depth}' for depth in DEPTHS)} |\n|---|---|---|---|---|---|")
for name, color in COLORS.items():
    for side, sun in SUNS.items():
        frames = [(extinction := cloud(depth, seed=2), frame_of(extinction, color, sun)) for depth in DEPTHS]
        print(f"| {name} | {side} | {' | '.join(f'{rendered(one) / traced(tau, one):.2f}' for tau, one in frames)} |")
