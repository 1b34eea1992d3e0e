"""Unpacks Zstandard, in which OpenClaw keeps long messages, with the library that systemd brings to every host."""

from __future__ import annotations

import ctypes
import functools

from ..errors import FleetError

MAGIC = b"\x28\xb5\x2f\xfd"
LARGEST = 2**30
_TOO_SMALL = -70


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
    library.ZSTD_decompress.restype = ctypes.c_ssize_t
    return library


def unpacked(data: bytes) -> bytes:
    """Anything that is not Zstandard comes back as it is."""
    if not data.startswith(MAGIC):
        return data
    room = min(8 * len(data), LARGEST)
    while room <= LARGEST:
        buffer = ctypes.create_string_buffer(room)
        size = _library().ZSTD_decompress(buffer, room, data, len(data))
        if size != _TOO_SMALL:
            return ctypes.string_at(buffer, size) if size >= 0 else data
        room *= 2
    raise FleetError("A compressed conversation unpacks to more than 1 GiB. Delete it in OpenClaw, then run again.")
