"""Removes the strokes of letters and digits that the segmenter took for contour lines."""

import numpy as np

from scenec_plugins.contours.arrays import Mask, group_means
from scenec_plugins.contours.lines import Lines


def without_letters(lines: Lines, is_text: Mask) -> Lines:
    """Removes the lines that lie mostly within text, and the ends that hook into it. A line that crosses text stays."""
    is_covered = is_text[lines.cells(is_text.shape)]
    is_a_letter = group_means(lines.owners, is_covered, len(lines.sizes)) > 0.6
    runs = np.cumsum(np.diff(is_covered, prepend=False) | (np.diff(lines.owners, prepend=0) > 0))
    is_a_hook = is_covered & np.isin(runs, runs[lines.ends])
    return lines.only(~(is_a_letter[lines.owners] | is_a_hook))
