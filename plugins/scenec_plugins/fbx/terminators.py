"""Repairs binary FBX files whose lists of records have no terminators, as assimp 5.2.5 writes them.

A record has a header, a name, values and child records, and its header starts with the offset of its end. An empty
header should follow the last child. ufbx needs that terminator only for the children of top-level records.
"""

import struct

_MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
_FIRST_RECORD = len(_MAGIC) + 4
_FIRST_64_BIT_VERSION = 7500


def with_terminators(data: bytes) -> bytes:
    """Returns a binary FBX file's bytes with an empty record added to end the children of each top-level record.

    A file that already has such terminators is returned unchanged.
    """
    if not data.startswith(_MAGIC):
        return data
    version = int.from_bytes(data[len(_MAGIC) : _FIRST_RECORD], "little")
    header = struct.Struct("<3QB" if version >= _FIRST_64_BIT_VERSION else "<3IB")
    repaired = bytearray(data[:_FIRST_RECORD])
    offset = _FIRST_RECORD
    try:
        while section_end := header.unpack_from(data, offset)[0]:
            start, shift = offset, len(repaired) - offset
            while offset < section_end:
                end, count, values_size, name_size = header.unpack_from(data, offset)
                following = offset + header.size + name_size + values_size
                if not following <= end <= section_end:  # This is a terminator, or damage that ufbx will report.
                    return data
                if offset == start:
                    terminator = bytes(header.size if following < end else 0)
                    end += len(terminator)
                repaired += header.pack(end + shift, count, values_size, name_size)
                repaired += data[offset + header.size : following]
                offset = following
            if offset == start:
                return data
            repaired += terminator
    except (struct.error, OverflowError):
        return data
    return bytes(repaired) + data[offset:]
