"""The names in an archive, read without unpacking it."""

import os
import tarfile
import zipfile
import zlib

# A compressed tar has no index, so listing it means inflating it.
_LARGEST = 20_000_000
_MOST_INFLATED = 200_000_000
_MOST_MEMBERS = 20_000


def member_names(archive: str) -> list[str]:
    """The files in a zip or tar archive, as far as they can be listed quickly."""
    names: list[str] = []
    if os.path.getsize(archive) > _LARGEST:
        return names
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                return zipped.namelist()[:_MOST_MEMBERS]
        with tarfile.open(archive) as packed:
            for member in packed:
                names.append(member.name)
                if len(names) >= _MOST_MEMBERS or member.offset_data + member.size > _MOST_INFLATED:
                    break
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        pass  # the program will stop at the same place
    return names
