"""Opens a map image, or renders a page of a PDF as an image."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.errors import InputError
from scenec.geo.map_image import MapImage, read_map_image
from scenec.geo.sidecars import find_sidecars
from scenec.scene import Place
from scenec.stages import Context
from scenec_plugins.contours.boxes import Text
from scenec_plugins.contours.options import PDF_SIGNATURE, ContourOptions
from scenec_plugins.contours.page.geopdf import read_geopdf
from scenec_plugins.contours.page.text_layer import read_text_layer
from scenec_plugins.contours.scale.bars import INCH

_POINTS_PER_INCH = 72


@dataclass(frozen=True)
class Page:
    """Stores the full map image, to which the user's pixel coordinates refer, with a PDF's text and pixel size."""

    picture: MapImage
    texts: tuple[Text, ...] = ()
    """The lines of text in a PDF's text layer."""
    paper_pixel: float | None = None
    """The size of a pixel on paper, in metres. It is known only for a PDF with vector graphics, and not for a scan."""


def open_map(path: Path, options: ContourOptions, context: Context) -> Page:
    """Opens an image or a PDF, with the georeference that the file or its world file gives."""
    with path.open("rb") as stream:
        is_pdf = stream.read(len(PDF_SIGNATURE)) == PDF_SIGNATURE
    return _render_pdf_page(path, options.page, options.dpi, context) if is_pdf else Page(read_map_image(path, context))


def _render_pdf_page(path: Path, number: int | None, dpi: float, context: Context) -> Page:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            count = len(document)
            if number is None and count > 1:
                raise InputError(f"the PDF has {count} pages; choose one with `page`", path)
            if number and number > count:
                raise InputError(f"the PDF has no `page` {number}; its last page is {count}", path)
            index = (number or 1) - 1
            page = document[index]
            scale = dpi / _POINTS_PER_INCH * (1 - 1e-12)  # pdfium rounds the size up.
            limits.CELLS.check(math.ceil(math.prod(page.get_size()) * scale**2), path, "give a lower `dpi`")
            image = page.render(scale).to_pil().convert("RGB")
            to_pixels = _page_to_pixels(page, image.size)
            # A scan may have any size, and its text layer comes from another program's OCR.
            is_vector = not _is_scanned(page)
            texts = read_text_layer(page, to_pixels, image.size) if is_vector else []
    except pypdfium2.PdfiumError as error:
        raise InputError(f"the file cannot be read as a PDF ({error})", path) from error
    place = _world_file(path, context) or read_geopdf(path, index, to_pixels, context)
    return Page(MapImage(path, image, place, "PDF"), tuple(texts), INCH / dpi if is_vector else None)


def _page_to_pixels(page: Any, size: tuple[int, int]) -> Floats:
    """Returns the 3 x 3 matrix from a PDF page's (x, y, 1) to the rendered image's (column, row, 1)."""
    left, bottom, right, top = page.get_bbox()
    corners = np.array([(left, top, 1), (right, top, 1), (right, bottom, 1), (left, bottom, 1)])
    pixels = np.array([(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]) * (*size, 1) - (0.5, 0.5, 0)
    return np.asarray(np.linalg.lstsq(corners, np.roll(pixels, -page.get_rotation() // 90, axis=0))[0].T)


def _is_scanned(page: Any) -> bool:
    """Tests whether a PDF page is a scan, which means that images cover much of it and it has few vector paths."""
    from pypdfium2 import raw

    covered = 0
    paths = 0
    for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
        elif (paths := paths + 1) > 20:
            return False
    return bool(covered > 0.3 * math.prod(page.get_size()))


def _world_file(path: Path, context: Context) -> Place | None:
    sidecars = find_sidecars(path, context)
    if ".wld" not in sidecars:
        return None
    from scenec.geo.raster import read_prj, read_world_file

    system, factor = read_prj(sidecars[".prj"], context) if ".prj" in sidecars else (None, 1)
    return Place(np.diag([factor, factor, 1]) @ read_world_file(sidecars[".wld"], system).matrix, system)
