"""marshal trusts its input, so what it reads is checked first. This costs less than importing zlib."""

import sys

_PRIME = (1 << 61) - 1


def checksum(body: bytes) -> bytes:
    number = int.from_bytes(b"\1" + body, "big")
    # On a 64-bit machine, the hash of a number is this very remainder, and far quicker than a division.
    return (hash(number) if sys.hash_info.modulus == _PRIME else number % _PRIME).to_bytes(8, "big")
