"""STL, through trimesh."""

import io
import logging
import warnings
from pathlib import Path

import numpy as np
from trimesh.exchange import stl

from scenec.errors import InputError
from scenec.scene import Mesh, Node
from scenec.text import LARGEST_NUMBER

# trimesh logs a traceback for normals that it cannot read, such as -1.#IND00. We have no use for them.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read_stl(path: Path) -> list[Node]:
    data = path.read_bytes()
    size = 84 + 50 * int.from_bytes(data[80:84], "little")
    is_binary = 84 < size <= len(data)  # Text there would mean billions of triangles. Some programs pad the end.
    if not is_binary and b"endsolid" not in data[-1000:].lower():
        raise InputError("is not an STL file, or is cut short", path)
    try:
        with warnings.catch_warnings(action="ignore"):
            if is_binary:
                loaded = stl.load_stl_binary(io.BytesIO(data[:size]))
            else:
                loaded = stl.load_stl_ascii(io.StringIO(data.decode("utf-8-sig", "replace")))
    except Exception as error:  # trimesh has no kind of its own.
        raise InputError(f"is not a valid STL file ({str(error)[:100]})", path) from error
    solids = loaded.get("geometry", {path.stem: loaded})
    if not all((np.abs(part["vertices"]) < np.float64(LARGEST_NUMBER)).all() for part in solids.values()):
        raise InputError("a vertex is not finite, or is too large for single precision", path)
    return [
        Node(name, content=[Mesh(np.array(part["vertices"]), np.array(part["faces"]))]) for name, part in solids.items()
    ]
