"""Opens a picture, or a page of a PDF as one."""

import math
from pathlib import Path

from scenec import limits
from scenec.errors import InputError
from scenec.geo.picture import Picture, read_picture
from scenec.stages import Context
from scenec_plugins.contours.options import PDF_MARK, ContourOptions

_POINTS_IN_AN_INCH = 72


def open_map(path: Path, options: ContourOptions, context: Context) -> Picture:
    """The picture that picks, edits and `crop` count their pixels in."""
    with path.open("rb") as stream:
        is_pdf = stream.read(len(PDF_MARK)) == PDF_MARK
    return _rendered(path, options.page, options.dpi) if is_pdf else read_picture(path, context)


def _rendered(path: Path, number: int | None, dpi: float) -> Picture:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            count = len(document)
            if number is None and count > 1:
                raise InputError(f"has {count} pages; give the map's as `page`", path)
            if number and number > count:
                raise InputError(f"has no `page` {number}; its last is {count}", path)
            page = document[(number or 1) - 1]
            scale = dpi / _POINTS_IN_AN_INCH * (1 - 1e-12)  # Sizes are rounded up.
            limits.CELLS.check(math.ceil(math.prod(page.get_size()) * scale**2), path, "give a lower `dpi`")
            return Picture(path, page.render(scale).to_pil().convert("RGB"), None, "PDF")
    except pypdfium2.PdfiumError as error:
        raise InputError(f"cannot be read as a PDF ({error})", path) from error
