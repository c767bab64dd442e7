"""NumPy arrays in a ZIP, compressed quickly."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np


def new_zip(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def add_array(file: zipfile.ZipFile, name: str, values: Any) -> None:
    with file.open(name, "w", force_zip64=True) as member:
        np.save(member, values, allow_pickle=False)


def write_npz(path: Path, arrays: Mapping[str, Any]) -> None:
    with new_zip(path) as file:
        for name, values in arrays.items():
            add_array(file, f"{name}.npy", values)
