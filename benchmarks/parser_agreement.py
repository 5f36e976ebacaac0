"""Compare the bash parser with `bash -n` and `shfmt --to-json`. Nothing that is compared is run.

    python -m benchmarks.parser_agreement FOLDER... [--mutants 2000] [-v]

It reads every shell script below the folders, and every `*.commands` file, which holds one JSON
string a line. Mutants are those inputs with one random edit, which leaves many of them invalid.
"""

import argparse
import json
import os
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hookwright.shell import parse, simple_commands
from hookwright.shell.parser import parses

SHEBANG = re.compile(rb"#!.*\b(ba|da)?sh\b")
INSERTIONS = [
    *"'\"`(){}[];&|<>\n\\#$!",
    " ",
    "$(",
    "${",
    "((",
    "))",
    ";;",
    "<<",
    " fi ",
    " do ",
    "; done",
    " ]] ",
]
LONGEST_MUTATED = 3000

# A simple command: the offset in bytes of its first word or assignment, and how many of those it has.
Found = Counter[tuple[int, int]]


def read_inputs(folders: Iterable[Path]) -> dict[str, str]:
    """Each distinct text, and where it came from."""
    inputs: dict[str, str] = {}
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        text = data.decode(errors="replace")
        if path.suffix == ".commands":
            for number, line in enumerate(data.splitlines(), start=1):
                inputs.setdefault(json.loads(line), f"{path}:{number}")
        elif path.suffix in (".sh", ".bash") or SHEBANG.match(data):
            inputs.setdefault(text, str(path))
    return {text: origin for text, origin in inputs.items() if text and "\0" not in text}


def mutants(texts: Iterable[str], count: int, seed: int) -> Iterator[str]:
    """Texts with a stretch cut out, the end cut off or a piece of syntax put in."""
    chance = random.Random(seed)
    short = [text for text in texts if len(text) <= LONGEST_MUTATED]
    for text in chance.choices(short, k=count):
        marks = [found.start() for found in re.finditer(r"[^\w\-./]", text)] or [0]
        at = chance.choice(marks)
        cut = text[:at] + text[at + chance.choice((1, 1, 2, 5)) :]
        yield chance.choice((cut, cut, text[:at], *2 * [text[:at] + chance.choice(INSERTIONS) + text[at:]]))


def bash_accepts(text: str) -> bool:
    done = _run(["bash", "--norc", "-O", "extglob", "-n"], text)
    # A mistake in [[ ]] is reported and stops the script, yet leaves the status at 0.
    return done.returncode == 0 and not re.search(rb"(?m)^bash: line \d+: (?!warning)", done.stderr)


def our_commands(text: str) -> Found:
    found: Found = Counter()
    at = size = 0
    pieces = [[*command.assignments, *command.words] for command in simple_commands(parse(text))]
    for start, count in sorted((words[0].start, len(words)) for words in pieces if words):
        size += len(text[at:start].encode())
        at = start
        found[size, count] += 1
    return found


def shfmt_commands(text: str) -> Found | None:
    """None where shfmt cannot parse the text."""
    done = _run(["shfmt", "--language-dialect", "bash", "--to-json"], text)
    if done.returncode:
        return None
    found: Found = Counter()

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("Type") in ("CallExpr", "DeclClause", "LetClause"):
            words = sum(len(node.get(field, ())) for field in ("Assigns", "Args", "Exprs"))
            found[node["Pos"]["Offset"], words + (node["Type"] != "CallExpr")] += 1
        return node

    json.loads(done.stdout, object_hook=note)
    return found


def _run(argv: list[str], text: str) -> subprocess.CompletedProcess[bytes]:
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
    return subprocess.run(argv, input=text.encode(), capture_output=True, env=env, timeout=60)


def compare_validity(label: str, inputs: dict[str, str], verbose: bool) -> list[str]:
    """Print how often bash agrees, and return the texts that both accept."""
    valid, agreed, rejected = [], 0, 0
    for text, origin in inputs.items():
        ours, theirs = parses(text), bash_accepts(text)
        agreed += ours == theirs
        rejected += not theirs
        if ours and theirs:
            valid.append(text)
        elif ours != theirs and verbose:
            print(f"  only {'we accept' if ours else 'bash accepts'} {origin}: {text[:300]!r}")
    print(f"{label}: {_share(agreed, len(inputs))} agree with bash -n, which rejects {rejected}")
    return valid


def compare_commands(inputs: dict[str, str], verbose: bool) -> None:
    """Print how often shfmt finds the same simple commands."""
    same = compared = total = 0
    for text, origin in inputs.items():
        if (theirs := shfmt_commands(text)) is None:
            continue
        ours = our_commands(text)
        compared += 1
        same += ours == theirs
        total += theirs.total()
        if ours != theirs and verbose:
            print(f"  differs from shfmt: {origin}")
            for who, only in (("we", ours - theirs), ("shfmt", theirs - ours)):
                for at, count in list(only)[:2]:
                    print(f"    {who}: {count} words at {text.encode()[at : at + 70]!r}")
    print(f"simple commands: {_share(same, compared)} inputs have the same as in shfmt, which finds {total}")
    print(f"  (shfmt cannot parse {len(inputs) - compared} that bash accepts)")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.2%})"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--mutants", type=int, default=2000)
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("-v", "--verbose", action="store_true", help="show each disagreement")
    args = options.parse_args()
    inputs = read_inputs(args.folders)
    if not inputs:
        options.error("no shell scripts or .commands files in those folders")
    valid = compare_validity("real inputs", inputs, args.verbose)
    compare_validity(
        "mutants", dict.fromkeys(mutants(valid, args.mutants, args.seed), "mutant"), args.verbose
    )
    compare_commands({text: inputs[text] for text in valid}, args.verbose)


if __name__ == "__main__":
    main()
