"""Fuzz the bash parser and `commands` with atheris. Nothing that it makes up is run.

    pip install atheris
    python fuzz/shell.py -max_total_time=600 -timeout=20 -rss_limit_mb=1024 [CORPUS_FOLDER]

Any exception but `ShellError` is a finding, as is a node that lies outside the source.
"""

import sys

import atheris

with atheris.instrument_imports(include=["hookwright.shell"]):
    from hookwright.shell import ShellError, commands, parse, walk

# Each byte above 127 stands for a piece of syntax, so that random edits reach deep constructs.
PIECES = r"""
$( ${ $(( )) (( [[ ]] <( >( << <<- <<< >> >& &> && || |& ;; ;& $' $" "$@" ${a[@]} ${a:- ${a:= ${a%% ${a// ${#
{1..9} {a,b} ~/ @( a=( a+= a[0]= $a $1 $PWD IFS= EOF f() if~ ;then~ ;elif~ ;else~ ;fi while~ ;do~ ;done
for~a~in~ case~a~in~ esac {~ ;} function~ coproc~ time~ !~ =~~ cd~ pushd~ popd export~ local~ unset~ set~-e
set~--~ shift read~a exit return eval~ trap~ echo~ printf~ %s cat~ pwd dirname~ mktemp sh~-c~ bash sudo~ env~
command~ xargs~ -I{}~ {} parallel~ ::: find~-exec~ fd~-x~ ssh~h~ docker~exec~c~ npx~ pnpm~ python~-m~ --~
""".split()
SYNTAX = [piece if piece == "~/" else piece.replace("~", " ").replace("=  ", "=~ ") for piece in PIECES]


def try_input(data: bytes) -> None:
    line = "".join(chr(byte) if byte < 128 else SYNTAX[(byte - 128) % len(SYNTAX)] for byte in data)
    try:
        for node in walk(parse(line)):
            assert 0 <= node.start <= node.end <= len(line), node
        found = commands(
            line,
            cwd="/project",
            env={"HOME": "/home/user"},
            glob=lambda pattern: ["/project/a", "/project/b c"] if len(pattern) % 2 else [],
            is_dir=lambda path: len(path) % 2 == 0,
        )
    except ShellError as error:
        str(error)
        return
    for command in found[:20]:
        command.matches(str(command)[:20] + "*")
        command.value("-c", "--command")
        for operand in command.operands(["-n"])[:20]:
            command.path(operand)


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
