"""marshal trusts its input, so what it reads is checked first. This costs less than importing zlib."""

_PRIME = (1 << 61) - 1


def checksum(body: bytes) -> bytes:
    return (int.from_bytes(b"\1" + body, "big") % _PRIME).to_bytes(8, "big")
