import bz2
import gzip
import lzma
import os
import stat
import tarfile
import warnings
import zipfile

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import MOST_BYTES, MOST_ENTRIES
from tests.unit.blueprint.samples import DIGEST, FILES, member, tar_of, zip_of


def zip_link():
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zip_of((link, "../outside"))


def zip_with_a_twin():
    with warnings.catch_warnings(action="ignore"):
        return zip_of(("blueprint.yaml", "other"))


GOOD = {
    "tar": tar_of,
    "tar of a dot": lambda: tar_of(member(".", type=tarfile.DIRTYPE), prefix="./"),
    "tar.gz in a folder": lambda: tar_of(prefix="site-1.2.0/", compression="gz"),
    "tar.bz2": lambda: tar_of(compression="bz2"),
    "tar.xz": lambda: tar_of(compression="xz"),
    "zip": zip_of,
    "zip from macOS": lambda: zip_of(("__MACOSX/site/._blueprint.yaml", "x"), rename=lambda name: f"site/{name}"),
    "zip from Windows": lambda: zip_of(rename=lambda name: name.replace("/", "\\")),
}
BAD = {
    "parent path": (lambda: tar_of(member("../outside")), "leads outside"),
    "absolute path": (lambda: tar_of(member("/outside")), "leads outside"),
    "zip parent path": (lambda: zip_of(("..\\outside", "x")), "leads outside"),
    "zip drive": (lambda: zip_of(("C:/outside", "x")), "leads outside"),
    "symbolic link": (lambda: tar_of(member("l", type=tarfile.SYMTYPE, linkname="../outside")), "is a link"),
    "hard link": (lambda: tar_of(member("l", type=tarfile.LNKTYPE, linkname="blueprint.yaml")), "is a link"),
    "zip link": (zip_link, "is a link"),
    "device": (lambda: tar_of(member("d", type=tarfile.CHRTYPE)), "device"),
    "pipe": (lambda: tar_of(member("p", type=tarfile.FIFOTYPE)), "special"),
    "twice": (lambda: tar_of(member("./blueprint.yaml", b"other")), "given twice"),
    "zip twice": (zip_with_a_twin, "given twice"),
    "file and folder": (lambda: tar_of(member("image", b"x")), "both a file and a folder"),
    "newline in a name": (lambda: tar_of(member("a\nb")), "control character"),
    "deep": (lambda: tar_of(member("d/" * 17 + "f")), "16 levels"),
    "cut in a member": (lambda: tar_of()[:600], "cut off"),
    "cut between members": (lambda: tar_of()[:2048], "end marker"),
    "cut gzip": (lambda: tar_of(compression="gz")[:-6], "cut off"),
    "cut zip": (lambda: zip_of()[:-30], "cut off"),
    "second archive behind": (lambda: tar_of() + tar_of(), "more follows"),
    "sign-in page": (lambda: b"<html>Sign in</html>", "sign-in page"),
    "empty": (bytes, "not a whole"),
    "gzip bomb": (lambda: gzip.compress(bytes(2**20)) * 4096, "32 MiB"),
    "bzip2 bomb": (lambda: bz2.compress(bytes(2**20)) * 4096, "32 MiB"),
    "xz bomb": (lambda: lzma.compress(bytes(2**20)) * 4096, "32 MiB"),
    "zip bomb": (lambda: zip_of(("big", bytes(MOST_BYTES))), "32 MiB"),
    "unbounded zip method": (lambda: zip_of(method=zipfile.ZIP_BZIP2), "deflate"),
    "huge header": (lambda: tar_of(member("f", pax_headers={"comment": "1" * 10**5})), "oversized"),
    "many headers": (
        lambda: tar_of(*(member(f"f{n}", pax_headers=dict.fromkeys(map(str, range(999)), "")) for n in range(300))),
        "oversized",
    ),
    "many files": (lambda: tar_of(*(member(f"f{n}") for n in range(MOST_ENTRIES))), "5000 files"),
    "many zip entries": (lambda: zip_of(*((f"f{n}", "") for n in range(MOST_ENTRIES))), "5000 files"),
}


@pytest.mark.parametrize("kind", GOOD)
def test_the_same_content_has_the_same_digest_in_any_archive(tmp_path, kind):
    (tmp_path / "archive").write_bytes(GOOD[kind]())
    assert load_blueprint(str(tmp_path / "archive"), DIGEST).files == FILES


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_archive_is_refused_by_name_and_nothing_is_written(tmp_path, monkeypatch, kind):
    make, words = BAD[kind]
    archive = tmp_path / "inner/archive"
    archive.parent.mkdir()
    archive.write_bytes(make())
    monkeypatch.chdir(archive.parent)
    with pytest.raises(FleetError, match=words):
        load_blueprint(str(archive), DIGEST)
    assert sorted(tmp_path.rglob("*")) == [archive.parent, archive]


@pytest.mark.parametrize("make", [lambda path: path.symlink_to("blueprint.yaml"), os.mkfifo])
def test_a_folder_is_held_to_the_same_rules(folder, make):
    make(folder / "odd")
    with pytest.raises(FleetError, match="'odd' is a link, device or other special entry"):
        load_blueprint(str(folder), DIGEST)


@pytest.mark.parametrize("path", ["absent", "blueprint.yaml", "image"])
def test_a_path_that_is_no_blueprint_says_what_to_give(folder, path):
    with pytest.raises(FleetError, match=r"folder (or archive )?that holds"):
        load_blueprint(str(folder / path), DIGEST)
