"""A checksum as the first entry of a saved map, where earlier versions pass over it."""

import re
import zlib

import srsly

# In msgpack: the key, and the start of a string of four bytes.
_KEY = srsly.msgpack_dumps("checksum") + b"\xc4\x04"
# With its first key.
_SMALL_MAP = re.compile(rb"[\x81-\x8f][\xa5-\xbf][a-z_]{5}")
_EMPTY_MAP, _START = 0x80, 1 + len(_KEY) + 4


def seal(data: bytes) -> bytes:
    """For a msgpack map of under 15 entries, whose first byte counts them."""
    assert _EMPTY_MAP <= data[0] < _EMPTY_MAP + 15
    entries = memoryview(data)[1:]
    return b"".join([bytes([data[0] + 1]), _KEY, _checksum(entries), entries])


def check_seal(data: bytes) -> None:
    """Models of version 0.2.0 and before have none."""
    is_sound = bool(_SMALL_MAP.match(data))
    if is_sound and data.startswith(_KEY, 1):
        is_sound = data[_START - 4 : _START] == _checksum(memoryview(data)[_START:])
    if not is_sound:
        raise ValueError(
            "The saved model is damaged: its bytes are not those that were saved. Copy "
            "or install it again."
        )


def _checksum(data: memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
