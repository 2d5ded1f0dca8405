"""Extracts long runs of numbers from an XML document before parsing, and restores them afterwards.

Python feeds expat one megabyte at a time, and before version 2.6 expat rescans an unfinished attribute from its start
each time. Without this step, the time to parse a large mesh would be quadratic in its size.
"""

import re
from collections import deque

_BLOCK_BYTES = 2**18
_MARGIN = 2  # Bytes left at each end of a block, since dashes there may close a comment.
_NUMERALS = b"0123456789+-.eE, \t\r\n"
_PLACEHOLDER = "\x7f"  # XML allows this character, and it is one byte, so the parser never splits it.
_ESCAPED_PLACEHOLDER = re.compile(rb"&#0*127;|&#x0*7[fF];")


class LongNumbers:
    """Extracts long runs of numbers (blocks) from an XML document, so that it parses faster.

    `shortened` is the document with a placeholder for each block.
    """

    def __init__(self, data: bytes) -> None:
        self._blocks = deque[str]()
        self.restored_lines = 0
        """The number of line breaks in the blocks that have been restored so far."""
        # A placeholder character in the file itself would be mistaken for an extracted block.
        if len(data) < _BLOCK_BYTES or _PLACEHOLDER.encode() in data or _ESCAPED_PLACEHOLDER.search(data):
            self.shortened = data
        else:
            self.shortened = b"".join(
                self._extract(data[start : start + _BLOCK_BYTES]) for start in range(0, len(data), _BLOCK_BYTES)
            )

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def restore(self, text: str) -> str:
        """Puts the extracted runs of numbers back into parsed XML text, in place of their placeholders.

        Call it for all of the document's text, in order.
        """
        if not (self._blocks and _PLACEHOLDER in text):
            return text
        first, *others = text.split(_PLACEHOLDER)
        blocks = [self._blocks.popleft() for _ in others]
        self.restored_lines += sum(block.count("\n") for block in blocks)
        return "".join([first, *(part for pair in zip(blocks, others, strict=True) for part in pair)])

    def _extract(self, block: bytes) -> bytes:
        if len(block) < _BLOCK_BYTES or block.isspace() or block.translate(None, _NUMERALS):
            return block
        self._blocks.append(block[_MARGIN:-_MARGIN].decode())
        return block[:_MARGIN] + _PLACEHOLDER.encode() + block[-_MARGIN:]
