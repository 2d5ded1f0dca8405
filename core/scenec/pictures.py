"""Opens pictures within scenec's own limit."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from scenec import limits


@contextmanager
def open_picture(source: Path | BinaryIO, formats: Sequence[str]) -> Iterator[Image.Image]:
    pillows_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None  # Ours is higher, and users can raise it.
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=list(formats)) as image:
            limits.CELLS.check(image.width * image.height, source if isinstance(source, Path) else None)
            yield image
    finally:
        Image.MAX_IMAGE_PIXELS = pillows_limit
