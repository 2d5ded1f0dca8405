"""The meshoptimizer library: its codecs, its orders for small files, and its simplifier."""

from scenec.meshopt.calls import Filter, Mode, decode, encode, filtered, ordered_for_size, simplify

__all__ = ["Filter", "Mode", "decode", "encode", "filtered", "ordered_for_size", "simplify"]
