"""Draws the manual's picture of a proof:  python scripts/make_proof.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

import scenec
from contour_drawing import jacksboro
from contour_plots import plot

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        plot(jacksboro(3, smooth=3)[0][900:1050, 300:500], 50, "section").image.save(
            picture := Path(folder, "plot.png")
        )
        scenec.read(picture, pixel_size=10, proof=Path(__file__).resolve().parent.parent / "docs" / "proof.png")
