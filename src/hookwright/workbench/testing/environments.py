"""Throwaway Python environments, which see a real one's packages and take a test's installs."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

_MAX_SCRIPT = 100_000
_PROGRAM_FOLDERS = ("bin", "Scripts")


def is_environment(folder: str | Path) -> bool:
    """Whether the folder is a virtual environment."""
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def layer(real: Path, place: Path) -> None:
    """Make an empty environment at `place` that has the programs of `real` and imports its packages."""
    place.mkdir(parents=True)
    shutil.copy(real / "pyvenv.cfg", place)
    for packages in real.glob("[lL]ib*/*/site-packages" if os.name == "posix" else "Lib/site-packages"):
        own = place / packages.relative_to(real)
        own.mkdir(parents=True)
        (own / "real.pth").write_text(f"import site; site.addsitedir({str(packages)!a})\n")
    for program in (path for name in _PROGRAM_FOLDERS for path in real.glob(f"{name}/*") if path.is_file()):
        own = place / program.relative_to(real)
        own.parent.mkdir(exist_ok=True)
        if program.is_symlink() or program.stat().st_size > _MAX_SCRIPT:
            own.symlink_to(program.resolve())
            continue
        # A script's first line names its environment's Python, and `activate` names the folder.
        home = real if bytes(real) in program.read_bytes() else real.resolve()
        own.write_bytes(program.read_bytes().replace(bytes(home), bytes(place)))
        shutil.copymode(program, own)


def active(environ: Mapping[str, str]) -> list[Path]:
    """The environments that a command would use: those on PATH, and those that a variable names."""
    folders = [os.path.dirname(entry.rstrip("/")) for entry in os.get_exec_path(environ)]
    folders += [environ.get(name, "") for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")]
    return [
        Path(folder) for folder in dict.fromkeys(folders) if os.path.isabs(folder) and is_environment(folder)
    ]


def real_paths(environ: Mapping[str, str]) -> set[Path]:
    """The real paths of the active environments, conda's included."""
    return {Path(path).resolve() for path in (*active(environ), environ.get("CONDA_PREFIX")) if path}
