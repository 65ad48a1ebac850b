"""Writes a report whole, or not at all."""

import os
import shutil
from pathlib import Path


def _draft_for(target: Path) -> Path:
    return target.with_name(f".{target.name}.{os.getpid()}.partial")


def _is_special(path: Path) -> bool:
    """A device or a pipe, such as /dev/stdout, cannot be replaced."""
    return path.exists() and not path.is_file()


def check_writable(path: Path) -> None:
    """Raise `OSError` if it is not, and leave no file behind."""
    if path.is_file() or path.is_dir():
        path.open("a").close()
    if not _is_special(path):
        draft = _draft_for(path.resolve())
        draft.touch()
        draft.unlink()


def write_whole(path: Path, text: str) -> None:
    """If that fails, any earlier file of this name is left as it was."""
    data = text.encode(errors="backslashreplace")
    if _is_special(path):
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = _draft_for(target)
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
