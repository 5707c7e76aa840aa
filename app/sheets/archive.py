"""The parts of a zipped workbook, under a limit on what they unpack to."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZipFile

from app.sheets.errors import Unreadable
from app.sheets.request import MB, Limits

MOST_PARTS = 10_000


class Archive:
    def __init__(self, content: bytes, limits: Limits) -> None:
        self._zip = ZipFile(BytesIO(content))
        entries = self._zip.infolist()
        if len(entries) > MOST_PARTS or sum(entry.file_size for entry in entries) > limits.max_unzipped_bytes:
            raise Unreadable("unzips_too_large", {"limitMb": limits.max_unzipped_bytes // MB})
        if any(entry.flag_bits & 1 for entry in entries):
            raise Unreadable("encrypted")
        self._entries = {_plain(entry.filename): entry for entry in entries}

    def __contains__(self, name: str) -> bool:
        return _plain(name) in self._entries

    def read(self, name: str) -> bytes:
        entry = self._entries[_plain(name)]
        with self._zip.open(entry) as part:
            # Asking for no more than the declared size stops a part that lies about it.
            return part.read(entry.file_size + 1)

    def unpacked(self) -> bytes:
        """The same archive, with sizes that are known to be true."""
        return pack({entry.filename: self.read(name) for name, entry in self._entries.items()})


def pack(parts: Mapping[str, bytes]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def _plain(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()
