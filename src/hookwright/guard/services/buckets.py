"""Mirroring to or from object storage, which deletes what the source lacks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hookwright.guard.effects import Copy, Delete, Effect
from hookwright.guard.services.advice import INFRA
from hookwright.guard.services.names import is_rehearsal
from hookwright.guard.services.table import has_form
from hookwright.shell import Command

if TYPE_CHECKING:
    from hookwright.guard.scene import Scene

_MIRRORING_FORMS = {
    "aws": "s3 sync --delete",
    "gcloud": "storage rsync --delete-unmatched-destination-objects",
    "gsutil": "rsync -d !-n",
    "rclone": "sync !-n|--backup-dir",
    "mc": "mirror --remove",
    "s3cmd": "sync --delete-removed !-n",
    "s5cmd": "sync --delete",
}
_VALUED = """
    --exclude --include --filter --profile --region --endpoint-url --acl --cache-control --content-type
    --storage-class --project --config --transfers --checkers --log-file --log-level --bwlimit -x
""".split()


def mirror(command: Command, scene: Scene) -> Iterator[Effect]:
    """Ask before mirroring over a bucket. A local target is judged as any other folder."""
    if not has_form(command, _MIRRORING_FORMS[command.program]) or is_rehearsal(command):
        return
    *_, source, target = (command.name, *command.operands(valued=_VALUED))
    # MinIO's client writes a bucket as alias/bucket.
    is_alias = command.program == "mc" and not target.startswith((".", "/"))
    if is_alias or _is_remote(target) or not target.known:
        yield INFRA.harm(f"delete every object in {target} that {source} lacks", sure=False)
    elif _is_remote(source):
        yield Delete(command.path(target), recursive=True)
    else:
        yield Copy(command.path(source), command.path(target), mirrors=True)


def _is_remote(place: str) -> bool:
    return place.find(":") > 1  # One letter before the colon is a Windows drive.
