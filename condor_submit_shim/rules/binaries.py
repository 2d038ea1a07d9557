"""What platform a file is for, by its header."""

from __future__ import annotations

from ..base.unix import head

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.model import Platform

_ELF = {3: "intel", 21: "ppc64", 62: "x86_64", 183: "aarch64"}
_PE = {0x14C: "intel", 0x8664: "x86_64", 0xAA64: "aarch64"}
_MACH_O = {7: "intel", 0x1000007: "x86_64", 0x100000C: "aarch64"}
_FORMATS = {"linux": "ELF", "freebsd": "ELF", "windows": "PE", "macos": "Mach-O", "osx": "Mach-O"}
_ARCHES = {"arm64": "aarch64", "ppc64le": "ppc64", "x86": "intel", "amd64": "x86_64"}
# A processor, and the others whose programs it runs: on any system, or on this one.
_ALSO_RUNS = {("x86_64", "intel", ""), ("aarch64", "x86_64", "Mach-O"), ("aarch64", "x86_64", "PE")}


def identify(path: str) -> tuple[str, str] | None:
    """The format and the processor, which is empty if we do not know it. None for a script."""
    data = head(path)
    if data.startswith(b"\x7fELF") and len(data) >= 20:
        return "ELF", _ELF.get(int.from_bytes(data[18:20], "big" if data[5] == 2 else "little"), "")
    if data.startswith(b"MZ"):
        at = int.from_bytes(data[60:64], "little")
        if data[at : at + 4] == b"PE\0\0":
            return "PE", _PE.get(int.from_bytes(data[at + 4 : at + 6], "little"), "")
    if data.startswith((b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")):
        return "Mach-O", _MACH_O.get(int.from_bytes(data[4:8], "little"), "")
    if data.startswith(b"\xca\xfe\xba\xbe") and int.from_bytes(data[4:8], "big") < 20:
        return "Mach-O", ""  # a universal binary; a Java class has its version here, from 45 up
    return None


def is_script(path: str) -> bool:
    return head(path).startswith(b"#!")


def is_native(path: str, platform: Platform) -> bool:
    """Whether the file's header says that it was built for this very platform."""
    kind, processor = identify(path) or ("", "")
    return kind == _FORMATS.get(platform.opsys.lower()) and processor == _arch_of(platform)


def _arch_of(platform: Platform) -> str:
    return _ARCHES.get(platform.arch.lower(), platform.arch.lower())


def is_foreign(path: str, platform: Platform) -> bool:
    """Whether the file's header proves that it cannot run there."""
    found = identify(path)
    if not found:
        return False
    kind, processor = found
    if _FORMATS.get(platform.opsys.lower(), kind) != kind:
        return True
    arch = _arch_of(platform)
    if not processor or processor == arch or arch not in _ELF.values():
        return False
    return not {(arch, processor, ""), (arch, processor, kind)} & _ALSO_RUNS
