"""Keeps megabytes of numbers out of the XML parser's way.

Python feeds expat a megabyte at a time, and before version 2.6 expat starts each unfinished attribute again. The time
for a large mesh would grow with the square of its size.
"""

import re
from collections import deque

_BLOCK = 2**18
_MARGIN = 2  # The dashes at a block's end may be those that close a comment.
_NUMERALS = b"0123456789+-.eE, \t\r\n"
_MARK = "\x7f"  # XML allows it, and it is one byte, so no text is delivered with half of it.
_SPELT_MARK = re.compile(rb"&#0*127;|&#x0*7[fF];")


class LongNumbers:
    """`rest` is the file with a mark in place of each block that holds only numbers."""

    def __init__(self, data: bytes) -> None:
        self._blocks = deque[str]()
        self.lines = 0
        """How many line ends have been put back."""
        if len(data) < _BLOCK or _MARK.encode() in data or _SPELT_MARK.search(data):  # It would be taken for ours.
            self.rest = data
        else:
            self.rest = b"".join(self._lifted(data[at : at + _BLOCK]) for at in range(0, len(data), _BLOCK))

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def restored(self, text: str) -> str:
        """With its blocks back in place. All of the file's texts must come here, in their order."""
        if not (self._blocks and _MARK in text):
            return text
        first, *others = text.split(_MARK)
        blocks = [self._blocks.popleft() for _ in others]
        self.lines += sum(block.count("\n") for block in blocks)
        return "".join([first, *(part for pair in zip(blocks, others, strict=True) for part in pair)])

    def _lifted(self, block: bytes) -> bytes:
        if len(block) < _BLOCK or block.isspace() or block.translate(None, _NUMERALS):
            return block
        self._blocks.append(block[_MARGIN:-_MARGIN].decode())
        return block[:_MARGIN] + _MARK.encode() + block[-_MARGIN:]
