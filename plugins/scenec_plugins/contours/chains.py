"""Sorts items that are linked end to end into chains."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from scenec.contouring.arrays import Ints, Mask
from scenec.spatial.links import adjacency_matrix, components


def order_chains(count: int, first: Ints, second: Ints) -> tuple[Ints, Ints, Mask]:
    """Sorts items that are linked end to end into chains, such as the pixels of several lines.

    Returns the item indices chain by chain, the size of each chain, and whether each chain is a ring. Link i connects
    `first[i]` and `second[i]`, and no item may have more than two links. A ring is opened at the link that is listed
    first.
    """
    chains = components(count, first, second)
    sizes = np.bincount(chains)
    linked, earliest, link_counts = np.unique(chains[first], return_index=True, return_counts=True)
    is_ring = np.zeros(len(sizes), bool)
    is_ring[linked] = link_counts == sizes[linked]
    first, second = (np.delete(ends, earliest[is_ring[linked]]) for ends in (first, second))
    ends = np.flatnonzero(np.bincount(np.concatenate([first, second]), minlength=count) < 2)
    starts = ends[np.unique(chains[ends], return_index=True)[1]]
    # An extra root is linked to one end of every chain, so that a single search visits each chain in order.
    rooted = adjacency_matrix(count + 1, np.append(first, np.full(len(starts), count)), np.append(second, starts))
    visited = breadth_first_order(rooted, count, directed=False, return_predecessors=False)[1:]
    return visited[np.argsort(chains[visited], kind="stable")], sizes, is_ring
