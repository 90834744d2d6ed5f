"""A bundle's files under their canonical names, from a zip or a folder, read lazily and never extracted."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO, FileIO
from pathlib import Path
from typing import IO, BinaryIO

from grader.bundle_names import (
    BundleError,
    canonical_names,
    in_virtualenv,
    is_litter,
    is_virtualenv,
    plain_name,
)
from labkit.layout import MAX_UNPACKED_BYTES, MAX_ZIPPED_BYTES
from labkit.units import MB

__all__ = ["MAX_FILES", "Bundle", "BundleError", "members_of_zip", "open_path", "open_zip"]

MAX_FILES = 500
# Room for MAX_FILES long names, and the hidden files beside them. A zip of empty files could list a million.
MAX_LISTING_BYTES = MB
CHUNK_BYTES = 64 * 1024

# zipfile can bound its output for these two alone: one block of bzip2 or LZMA may fill the memory.
SAFE_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800
MADE_ON_UNIX = 3
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)
OTHER_FORMATS = (
    (0, b"Rar!", "a rar archive"),
    (0, b"7z\xbc\xaf", "a 7z archive"),
    (0, b"\x1f\x8b", "a gzip or tar.gz archive"),
    (0, b"BZh", "a bzip2 archive"),
    (0, b"\xfd7zXZ", "an xz archive"),
    (257, b"ustar", "a tar archive"),
)

ZIP_AGAIN = "Zip the folder and send that."
TOO_MANY_FILES = f"The bundle has more than {MAX_FILES} files. Leave out what the lab did not write."


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        content = BytesIO()
        try:
            with self.open() as file:
                # A declared size can be false, and zipfile inflates all that it is asked for before checking.
                while content.tell() <= self.size and (chunk := file.read(CHUNK_BYTES)):
                    content.write(chunk)
        except OSError as error:
            raise BundleError(f"{self.name} cannot be read: {error.strerror}.") from error
        except ZIP_FAULTS as error:
            raise BundleError(f"{self.name} is damaged inside the zip. {ZIP_AGAIN}") from error
        if content.tell() != self.size:
            raise BundleError(f"{self.name} is damaged: it is not of its stated size. {ZIP_AGAIN}")
        return content.getvalue()


class Bundle:
    """Canonical names are in lower case, use `/`, and start at the folder that holds results.json."""

    def __init__(self, members: Iterable[Member]) -> None:
        kept = _within_limits(members)
        names = canonical_names([member.name for member in kept])
        self._members = {names[member.name]: member for member in kept if member.name in names}
        self.names = tuple(sorted(self._members))

    def size(self, name: str) -> int:
        return self._members[name].size

    def read(self, name: str, limit: int = MAX_UNPACKED_BYTES) -> bytes:
        """Raises KeyError for a name that is not in `names`, and BundleError for a damaged or large file."""
        member = self._members[name]
        if member.size > limit:
            raise BundleError(f"{name} is larger than its limit of {limit / MB:g} MB.")
        return member.read()


def open_zip(file: BinaryIO) -> Bundle:
    """List a zip without inflating any of it. The file is left rewound, and may then be closed."""
    if file.seek(0, os.SEEK_END) > MAX_ZIPPED_BYTES:
        raise BundleError(
            f"The zip is larger than {MAX_ZIPPED_BYTES // MB} MB. Leave out what the lab did not write."
        )
    file.seek(0)
    content = file.read()
    file.seek(0)
    return Bundle(members_of_zip(content))


def members_of_zip(content: bytes) -> Iterator[Member]:
    """Its plain files, without what systems and editors leave behind."""
    _refuse_other_formats(content)
    try:
        archive = zipfile.ZipFile(_ShortReads(content))
    except BundleError:
        raise
    except ZIP_FAULTS as error:
        if content.startswith(b"PK"):
            raise BundleError(f"The zip is truncated or damaged. {ZIP_AGAIN}") from error
        raise BundleError(f"The file is not a zip. {ZIP_AGAIN}") from error
    return _zip_members(archive)


def open_path(path: str | Path) -> Bundle:
    path = Path(path)
    try:
        if path.is_dir():
            return Bundle(_folder_members(path))
        if not path.is_file():
            raise BundleError("There is no zip or folder at this path.")
        with path.open("rb") as file:
            return open_zip(file)
    except OSError as error:
        raise BundleError(f"The bundle cannot be read: {error.strerror}.") from error


class _ShortReads(BytesIO):
    """zipfile loads a listing in one read, with no limit of its own, so the limit is put on the read."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_LISTING_BYTES:
            raise BundleError(TOO_MANY_FILES)
        return super().read(size)


def _refuse_other_formats(content: bytes) -> None:
    if not content:
        raise BundleError(f"The file is empty. {ZIP_AGAIN}")
    if content.startswith(b"PK"):
        return
    for offset, signature, description in OTHER_FORMATS:
        if content.startswith(signature, offset):
            raise BundleError(f"The file is {description}, not a zip. {ZIP_AGAIN}")


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    entries = {entry: plain_name(_name_of(entry)) for entry in archive.infolist()}
    names = set(entries.values())
    for entry, name in entries.items():
        if entry.orig_filename.endswith(("/", "\\")) or is_litter(name) or in_virtualenv(name, names):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise _link_error(name)
        if entry.flag_bits & ENCRYPTED_FLAG:
            raise BundleError("The zip is protected by a password. Zip the folder again without one.")
        if entry.compress_type not in SAFE_COMPRESSIONS:
            raise BundleError(f"{name} has an unusual compression. Zip the folder again with Deflate.")
        yield Member(name, entry.file_size, partial(archive.open, entry))


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without saying so, and zipfile then takes them for CP437."""
    # `filename` has been cut short at any NUL.
    name = entry.orig_filename
    is_misread = entry.create_system == MADE_ON_UNIX and not entry.flag_bits & UTF8_FLAG
    return name.encode("cp437").decode(errors="replace") if is_misread else name


def _folder_members(root: Path) -> Iterator[Member]:
    folders = [root]
    while folders:
        for path in folders.pop().iterdir():
            name = plain_name(path.relative_to(root).as_posix())
            if is_litter(name):
                continue
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                if not is_virtualenv(name, {f"{name}/{child.name}" for child in path.iterdir()}):
                    folders.append(path)
            elif stat.S_ISREG(status.st_mode):
                yield Member(name, status.st_size, partial(FileIO, path))
            else:
                raise _link_error(name)


def _link_error(name: str) -> BundleError:
    return BundleError(f"{name} is a link or a device, not a plain file. Put the file itself in its place.")


def _within_limits(members: Iterable[Member]) -> list[Member]:
    kept: list[Member] = []
    for member in members:
        kept.append(member)
        if len(kept) > MAX_FILES:
            raise BundleError(TOO_MANY_FILES)
    if not kept:
        raise BundleError(f"The bundle holds no files. {ZIP_AGAIN}")
    if sum(member.size for member in kept) > MAX_UNPACKED_BYTES:
        raise BundleError(
            f"The bundle unpacks to more than {MAX_UNPACKED_BYTES // MB} MB. "
            "Leave out what the lab did not write."
        )
    return kept
