"""Lists the sidecar files that become stale when a raster is replaced."""

from pathlib import Path


def overriding_sidecars(path: Path) -> list[Path]:
    """Returns the paths of the sidecar files that override a raster's georeference, overviews and mask in GDAL.

    They must be deleted when the raster is replaced.
    """
    return [path.with_name(path.name + suffix) for suffix in (".aux.xml", ".ovr", ".msk")]
