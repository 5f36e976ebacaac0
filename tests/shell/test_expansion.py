import shutil
import subprocess

import pytest

from hookwright.shell import LimitError, commands

ENV = {"HOME": "/home/me", "SPACED": " a  b ", "EMPTY": "", "FILE": "dir/sub/name.tar.gz"}


def last(line, **options):
    return commands(line, **{"cwd": "/project", "env": ENV, **options})[-1]


# Lines that end in `show`, whose arguments are wholly known. Each is harmless, and bash is the oracle.
KNOWN = [
    r"""show a 'b c' "d e" f\ g "" '' a"b"'c' "\$ \" \\ \n" """,
    r"""show $'a\tb\x41\101\303\251\xc3\xa9' \* '~' "~" a~ $ "$" """,
    'show $SPACED "$SPACED" x${SPACED}y $EMPTY "$EMPTY" ""$SPACED',
    'show ~ ~/a ~+ of=~/b --to=~/c ~"/d" "$HOME" $PWD "$(pwd)/x" `pwd`',
    "show {a,b}{1,2} x{,y} {a,{b,c}}d {} {a} {a,b '{a,b}' a\\{b,c} {'a b',$FILE} ~/{a,b} stash@{0}",
    "show {1..3} {3..1} {01..03} {a..c} {0..10..5} {1..a} x{-1..1}",
    'show ${NONE:-a b} "${NONE:-a b}" ${NONE:-"a b"} ${EMPTY:-x} ${EMPTY-x} ${HOME:+y} ${NONE:+y}',
    "show ${NONE:-~/a}",
    'show "${NONE:-~}" "${NONE:-\'a\'}" "${NONE:+a}" ${NONE:-${ALSO:-deep}} "${HOME:?}"',
    ": ${A:=set}; show $A",
    'show ${FILE#*/} ${FILE##*/} ${FILE%.*} ${FILE%%.*} "${FILE%"*"}" ${FILE%x} ${HOME%/}',
    "show ${FILE/a/X} ${FILE//a/X} ${FILE:4} ${FILE:4:3} ${FILE^^}",
    'a=(x "y z" {1,2}); a+=(w); show "${a[@]}" ${a[@]} "${a[*]}" $a "${a[1]}" ${a[-1]} "p${a[@]}q"',
    'a=(); show "${a[@]}" "$@" end',
    'a=(x y); a[0]=z; a[2]=w; command export b=1; show "${a[@]}" $b',
    "a=x; a+=y; b=$a$a c=~/d; show $b $c",
    'a="*.none {b,c} ~"; show "$a"',
    'export a=$SPACED b=~/x; declare -a c=(1 "2 3"); show "$a" $b "${c[@]}"',
    'set -- a "b c" d; shift; show "$@" $* "$*" $1 "$2"',
    "a=1; a=2 true; show $a",
    "a=1; a=2 show $a",
    "a=1; (a=2); a=3 | true; : $(a=4); show $a",
    'f() { local a=2; b=$1; }; a=1; f "x y"; show $a "$b"',
    'IFS=,; a="x,y z"; show $a',
    'a=1; unset a; show "${a:-gone}"',
    """show $(echo a  b) "$(echo -n a)" "$(printf '%s-%s\\n' a b c)" """,
    'show "$(cat <<E\n $HOME\nE\n)"',
    'show "$(dirname "$FILE")" $(basename $FILE) $(dirname a) "$(cd / && pwd)" "$(echo a | cat)"',
    "read -r a <<< word; show $a",
    "eval 'a=1;' b=2; show $a $b",
]


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
@pytest.mark.parametrize("line", KNOWN)
def test_arguments_are_those_that_bash_passes(line, tmp_path):
    script = 'show() { printf "%s\\0" "$@"; }\n' + line
    argv = [shutil.which("bash"), "--norc", "-c", script]
    printed = subprocess.check_output(argv, cwd=tmp_path, env={**ENV, "PATH": "/usr/bin:/bin"}, text=True)
    assert last(line, cwd=str(tmp_path.resolve())).args == printed.split("\0")[:-1]


@pytest.mark.parametrize(
    ("line", "text", "kind", "sources"),
    [
        ('rm "$BUILD"/x', "$BUILD/x", "unset", []),
        ("a=$BUILD; rm $a/x", "$BUILD/x", "unset", []),
        ("source .env; rm $BUILD/x", "$BUILD/x", "variable", []),
        ("export $(cat .env); rm $BUILD/x", "$BUILD/x", "variable", []),
        ('eval "$(direnv export bash)"; rm $BUILD', "$BUILD", "variable", []),
        ('rm "${BUILD:?}/x"', "${BUILD:?}/x", "variable", []),
        ("ssh host 'rm $HOME/x'", "$HOME/x", "variable", []),
        ("a=(x y); a[i]=z; rm $a", "$a", "variable", []),
        ("a=([1]=x); rm $a", "([1]=x)", "variable", []),
        ("rm ~other/x", "~other/x", "variable", []),
        ("rm $(ls | head -1).o", "$(ls | head -1).o", "output", ["ls", "head"]),
        ("for f in $(sudo ls); do rm $f; done", "$(sudo ls)", "output", ["ls"]),
        ("d=$(mktemp); sh -c \"rm '$d/a b'\"", "$(mktemp)/a b", "output", ["mktemp"]),
        (
            "rm $(test a && echo b || echo c)",
            "$(test a && echo b || echo c)",
            "output",
            ["test", "echo", "echo"],
        ),
        ("find . | sort | xargs rm", "{}", "input", ["find", "sort"]),
        ("ls | xargs -I% sh -c 'rm %.o'", "{}.o", "input", ["ls"]),
        ("ls | xargs -n1 sh -c 'rm $0'", "{}", "input", ["ls"]),
        ("ls | parallel -j2 rm {}", "{}", "input", ["ls"]),
        ("find . -exec sh -c 'rm \"$1\"' _ {} \\;", "{}", "input", ["find"]),
        ("fd -e o -x rm", "{}", "input", ["fd"]),
        ("ls | while IFS= read -r f; do rm $f; done", "$f", "input", ["ls"]),
        ("while read f; do rm $f; done < <(ls)", "$f", "input", ["ls"]),
        ('mapfile -t all < <(ls); rm "${all[@]}"', "$all", "input", ["ls"]),
        ("rm /tmp/a$$", "/tmp/a$$", "number", []),
        ("for ((i = 0; i < 3; i++)); do rm a$i; done", "a$i", "number", []),
        ("rm {1..100000}", "{1..100000}", "number", []),
        ("rm <(ls)", "<(ls)", "process", ["ls"]),
    ],
)
def test_an_unknown_part_says_where_it_comes_from(line, text, kind, sources):
    (argument,) = last(line).args
    (part,) = argument.unknowns
    assert (argument, argument.known) == (text, False)
    assert (part.kind, [command.program for command in part.commands]) == (kind, sources)


def test_without_an_environment_no_variable_is_taken_for_unset():
    assert last("rm $BUILD", env=None).args[0].unknowns[0].kind == "variable"


@pytest.mark.parametrize(
    ("line", "temporary"),
    [
        ('d=$(mktemp -d); rm "$d"', True),
        ("d=`mktemp -d`; rm ${d:?}/*", True),
        ("cd $(mktemp -d) && rm a", True),
        ("d=$(mktemp -d 2>/dev/null || mktemp -d -t x); rm ${d%/}/a", True),
        ("cd $(mktemp -d) && rm ../a", False),
        ("d=$(mktemp -d); d=src; rm $d", False),
        ("rm src/$(mktemp)", False),
        ("rm '$(mktemp)'", False),
    ],
)
def test_paths_from_mktemp_are_recognised(line, temporary):
    command = last(line)
    assert command.path(command.args[0]).temporary is temporary


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("rm *.o", "/project/*.o"),
        ("rm ../a/[bc]", "/a/[bc]"),
        ("rm !(keep)", "/project/!(keep)"),
        ("rm 'a*'?", "/project/a\\*?"),
        ("cd '[id]'; rm *", "/project/\\[id]/*"),
        ("a='*.o'; rm $a", "/project/*.o"),
        ('for f in *.o; do rm "$f.d"; done', "/project/*.o.d"),
        ("echo *.o | xargs rm", "/project/*.o"),
        ("rm a/$(date)*", "/project/a/**"),
        ("rm '*.o'", None),
        ("a='*.o'; rm \"$a\"", None),
        ("rm [", None),
    ],
)
def test_a_glob_keeps_its_pattern(line, pattern):
    command = last(line)
    assert command.path(command.args[0]).pattern == pattern


def test_an_empty_argument_is_not_the_current_folder():
    command = last('rm "$EMPTY"')
    assert command.path(command.args[0]) == ""


@pytest.mark.parametrize(
    "line",
    [
        "echo " + "{a,b}" * 40,
        "echo {1..200}{1..20}" + "x" * 100_000,
        "a=x;" + "a=$a$a;" * 60,
        "a=$(date);" + "a=$a$a;" * 60,
        "a=(x);" + 'a+=("${a[@]}");' * 60,
        "for a in {1..200}; do for b in {1..200}; do for c in {1..200}; do x; done; done; done",
        "f0() { :; };" + "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(40)) + "f40",
        "a='eval $a'; eval $a",
        "sudo " * 1000 + "x",
        "a | " * 20_000 + "a",
    ],
    ids=lambda line: line[:20],
)
def test_a_line_that_expands_without_end_is_refused(line):
    with pytest.raises(LimitError):
        commands(line)
