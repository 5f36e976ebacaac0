"""Fuzz the bash parser and `commands` with atheris. Nothing that it makes up is run.

    pip install atheris
    python fuzz/shell.py -max_total_time=600 -timeout=20 -rss_limit_mb=1024 [CORPUS_FOLDER]

Any exception but `ShellError` is a finding, as is a node that lies outside the source.
"""

import sys

import atheris

with atheris.instrument_imports(include=["hookwright.shell"]):
    # `braces` and `parameters` are otherwise imported on first use, too late to be instrumented.
    from hookwright.shell import ShellError, braces, commands, parameters, parse, walk  # noqa: F401

# Each byte above 127 stands for a piece of syntax, so that random edits reach deep constructs.
# An underscore is a space.
PIECES = r"""
$( ${ $(( )) (( [[ ]] <( >( << <<- <<< >> >& &> && || |& ;; ;& $' $" "$@" ${a[@]} ${a:- ${a:= ${a%% ${a// ${#
{1..9} {a,b} ~/ @( a=( a+= a[0]= $a $1 $PWD IFS= EOF f() if_ ;then_ ;elif_ ;else_ ;fi while_ ;do_ ;done
for_a_in_ case_a_in_ esac {_ ;} function_ coproc_ time_ !_ =~_ cd_ pushd_ popd export_ local_ unset_ set_-e
set_--_ shift read_a exit return eval_ trap_ echo_ printf_ %s cat_ pwd dirname_ mktemp sh_-c_ bash sudo_ env_
command_ xargs_ -I{}_ {} parallel_ ::: find_-exec_ fd_-x_ ssh_h_ docker_exec_c_ npx_ pnpm_ python_-m_ --_
""".split()
SYNTAX = [piece.replace("_", " ") for piece in PIECES]


def try_input(data: bytes) -> None:
    line = "".join(chr(byte) if byte < 128 else SYNTAX[(byte - 128) % len(SYNTAX)] for byte in data)
    try:
        for node in walk(parse(line)):
            assert 0 <= node.start <= node.end <= len(line), node
        found = commands(
            line,
            cwd="/project",
            env={"HOME": "/home/user"},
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
