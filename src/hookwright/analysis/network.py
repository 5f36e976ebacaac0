"""Programs that talk to another host: where they connect, what they send and what they fetch."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from hookwright.analysis.arguments import Arguments
from hookwright.analysis.machine import Machine
from hookwright.analysis.values import UNKNOWN, Origin, Symbol, Value

_CURL_BODY = "-d --data --data-binary --data-raw --data-urlencode --data-ascii --json -F --form"
# Command lines that hand their input, their words and the files that they name to the host in the group.
_UPLOADS = (
    r"(?:mailx?|sendmail|mutt) .*?\S+@(\S+)",
    r"socat .*\b(?i:tcp|udp|openssl)\w*:([^:\s]+)",
    r"(?:https?|xhs?) (?:-\S+ )*(?:POST|PUT|PATCH) (\S+)",
    r"openssl s_client .*-connect (\S+)",
    r"logger (?:.* )?(?:-n|--server) (\S+)",
    r"(?:aws s3|gsutil|gcloud storage) (?:cp|sync|mv) (?:-\S+ )*(?!\w+://)\S+ (\w+://\S+)",
    r"rclone (?:copy|copyto|sync|rcat) (?:.* )?(\w+):\S*$",
    r"gh (gist) create",
)


def _curl(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.of(program, args)
    bodies = given.values(_CURL_BODY)
    named = (re.match(r"(?:\w*=?@|\w+=<)([^;]+)", body) for body in bodies)
    files = [*(match[1] for match in named if match), *given.values("-T --upload-file")]
    urls = ["localhost"] if given.values("--unix-socket") else [*given.operands, *given.values("--url")]
    # A key in a header is how a service is called, so there only the conversation counts.
    headers = Symbol(machine.origins(*given.values("-H --header -A")) & Origin.CONVERSATION)
    response = machine.request(_url(machine, urls), *bodies, headers, *map(machine.read_file, files))
    saved = [posixpath.basename(url) for url in urls if given.values("-O --remote-name")]
    if given.values("-w --write-out"):
        machine.write(response, program=program)
    return _deliver(machine, program, response, given.values("-o --output") or saved or ["-"])


def _wget(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.of(program, args)
    files = map(machine.read_file, given.values("--post-file --body-file"))
    response = machine.request(
        _url(machine, given.operands), *given.values("--post-data --body-data"), *files
    )
    saved = [posixpath.join(*given.values("-P"), posixpath.basename(url)) for url in given.operands]
    return _deliver(machine, program, response, given.values("-O --output-document") or saved)


def _url(machine: Machine, operands: list[str]) -> Value:
    return machine.choice([word for word in operands if "://" in word] or operands)


def _deliver(machine: Machine, program: str, response: Value, targets: list[str]) -> Value:
    for target in targets:
        if target in ("-", "/dev/stdout"):
            machine.write(response, program=program)
        else:
            machine.write_file(target, response)
    return UNKNOWN


def _connect(machine: Machine, program: str, args: list[str]) -> Value:
    given = Arguments.of(program, args)
    if given.operands and not given.values("-z -U"):
        # ssh passes on whatever input it has, which `audit` must know, but it seldom wants any.
        sent = machine.piped if program == "ssh" and not machine.exhaustive else machine.read_stdin()
        machine.write(machine.request(given.operands[0], sent, *args), program=program)
    return UNKNOWN


def _look_up(machine: Machine, program: str, args: list[str]) -> Value:
    """A name that is looked up reaches the name server of its domain."""
    machine.write(machine.request(machine.choice(Arguments.read(args).operands)), program=program)
    return UNKNOWN


def note_upload(machine: Machine, program: str, args: list[str]) -> None:
    """Note the request of a program that has no description of its own, if it makes one."""
    line = " ".join([program, *args])[:1000]
    if found := next(filter(None, (re.match(upload, line) for upload in _UPLOADS)), None):
        files = (machine.files.get(machine.path(arg)) for arg in args)
        machine.request(found[1], machine.stdin, *args, *files)


CLIENTS: dict[str, Callable[[Machine, str, list[str]], Value]] = {
    **dict.fromkeys(("nc", "ncat", "netcat", "telnet", "ssh"), _connect),
    **dict.fromkeys(("dig", "nslookup", "host"), _look_up),
    "curl": _curl,
    "wget": _wget,
}
