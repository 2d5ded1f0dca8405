"""Which joint of a skeleton hangs from which."""


class Tree:
    """Joints are rows, depth first. A root's parent is -1."""

    def __init__(self, parents: list[int]) -> None:
        self.parents = parents
        self.children = [list[int]() for _ in parents]
        for row, parent in enumerate(parents):
            if parent >= 0:
                self.children[parent].append(row)

    def path_up(self, row: int) -> list[int]:
        """This joint, and each above it."""
        path = [row]
        while self.parents[path[-1]] >= 0:
            path.append(self.parents[path[-1]])
        return path

    def below(self, row: int) -> list[int]:
        """This joint, and each under it. Parents come first."""
        rows = [row]
        for parent in rows:
            rows += self.children[parent]
        return rows

    def fork(self, first: int, second: int) -> int | None:
        """The lowest joint that both hang from."""
        above_second = set(self.path_up(second))
        return next((row for row in self.path_up(first) if row in above_second), None)

    def chains_below(self, row: int) -> list[list[int]]:
        """The run of joints with no fork that ends in each leaf under it."""
        chains = []
        for leaf in (leaf for leaf in self.below(row)[1:] if not self.children[leaf]):
            chain = [leaf]
            while self.parents[chain[0]] != row and len(self.children[self.parents[chain[0]]]) == 1:
                chain.insert(0, self.parents[chain[0]])
            chains.append(chain)
        return chains
