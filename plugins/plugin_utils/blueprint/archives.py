"""Blueprints as tar and zip archives. Nothing is ever unpacked onto a disk."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from functools import partial

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import quoted
from .tree import MOST_BYTES, MOST_ENTRIES, Files, Tree, too_large, too_many

# The files, and room for each one's tar headers.
LARGEST_ARCHIVE = MOST_BYTES + MOST_ENTRIES * 2048
_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZIP_ENTRY = b"PK\x01\x02"
_ZIP_ENCRYPTED = 0x1
_LARGEST_TAR_EXTENSION = 16 * 1024
_ALL_TAR_EXTENSIONS = 1024 * 1024
_MOST_GLOBAL_HEADERS = 16
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
)


def unpack(archive: bytes, source: str) -> Files:
    """The format is told from the content, since a URL often has no file name."""
    if len(archive) > LARGEST_ARCHIVE:
        raise too_large(source)
    tree = Tree(source)
    try:
        if archive.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            _read_zip(archive, tree)
        else:
            _read_tar(_decompressed(archive, source), tree)
    except _DAMAGE as error:
        raise FleetError(
            f"{source} is not a whole tar or zip archive: {quoted(str(error))}. "
            "It may be cut off, or a sign-in page. Check the address and the token, or pack it again."
        ) from error
    return tree.files(unwrap=True)


def pack(files: Files) -> bytes:
    """A .tar.gz that depends on nothing but the files' names and bytes."""
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as tar:
        for name in sorted(files):
            member = tarfile.TarInfo(name)
            member.size = len(files[name])
            tar.addfile(member, io.BytesIO(files[name]))
    return buffer.getvalue()


def _decompressed(archive: bytes, source: str) -> bytes:
    for magic, decompressor in _DECOMPRESSORS.items():
        if archive.startswith(magic):
            with decompressor(io.BytesIO(archive)) as stream:  # type: ignore[operator]
                plain: bytes = stream.read(LARGEST_ARCHIVE + 1)
            if len(plain) > LARGEST_ARCHIVE:
                raise too_large(source)
            return plain
    return archive


class _BoundedMember(tarfile.TarInfo):
    """Refuses what tarfile would otherwise parse at any length before we see the member."""

    def _proc_member(self, archive: _BoundedTar) -> tarfile.TarInfo:
        extension = self.type in (b"x", b"X", b"g", tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK)
        if self.size < 0 or self.type == tarfile.GNUTYPE_SPARSE or (extension and self.size > _LARGEST_TAR_EXTENSION):
            raise ValueError("a header is sparse or oversized")
        if extension:
            archive.extension_bytes += self.size
        if archive.extension_bytes > _ALL_TAR_EXTENSIONS:
            raise ValueError("its headers are oversized")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


class _BoundedTar(tarfile.TarFile):
    tarinfo = _BoundedMember
    extension_bytes = 0


def _read_tar(plain: bytes, tree: Tree) -> None:
    if b"GNU.sparse.major=" in plain:
        raise ValueError("it holds a sparse file")
    with _BoundedTar(fileobj=io.BytesIO(plain), encoding="utf-8") as tar:
        for member in tar:
            if len(tar.pax_headers) > _MOST_GLOBAL_HEADERS:  # Each member gets a copy of them.
                raise ValueError("its headers are oversized")
            if member.isdir():
                tree.add_folder(member.name)
            elif member.isreg() and not member.issparse() and member.size >= 0:
                tree.add_file(member.name, member.size, partial(_tar_content, plain, member))
            else:
                raise tree.special(member.name)
        # tarfile takes a cut between two members, or a damaged header, for the end.
        tail = len(plain) - tar.offset
        if tail < tarfile.BLOCKSIZE or plain.count(0, tar.offset) != tail:
            raise EOFError("its end marker is missing, or more follows it")


def _tar_content(plain: bytes, member: tarfile.TarInfo) -> bytes:
    return plain[member.offset_data : member.offset_data + member.size]


def _read_zip(archive: bytes, tree: Tree) -> None:
    if archive.count(_ZIP_ENTRY) > 2 * MOST_ENTRIES:  # zipfile would load the whole index first.
        raise too_many(tree.source)
    with zipfile.ZipFile(io.BytesIO(archive), metadata_encoding="utf-8") as zipped:
        for member in zipped.infolist():
            name = member.orig_filename.replace("\\", "/")  # As Windows PowerShell writes them.
            if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
                raise tree.special(name)
            if name.endswith("/"):
                tree.add_folder(name)
            else:
                tree.add_file(name, member.file_size, partial(_zip_content, zipped, member))


def _zip_content(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # zipfile puts no bound on what the other methods expand to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & _ZIP_ENCRYPTED:
        raise ValueError(f"{member.filename} is encrypted, or compressed other than by deflate")
    with zipped.open(member) as content:
        return content.read(member.file_size + 1)
