from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.shell import LimitError, ParseError, ShellError
from hookwright.shell.powershell import commands


def listed(line):
    return [[command.program, *command.args] for command in commands(line, cwd="/p", env={"HOME": "/h"})]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npm ci; npm test && git push", [["npm", "ci"], ["npm", "test"], ["git", "push"]]),
        ("DEL a, b # c", [["Remove-Item", "a", ",", "b"]]),
        (
            "git commit -m 'it''s; fine' --author=\"A `\"B\"",
            [["git", "commit", "-m", "it's; fine", '--author=A "B']],
        ),
        ("git commit -m @'\nrm x\n'@", [["git", "commit", "-m", "rm x"]]),
        ("$d = 'x'; ls \"$d/${d}\" '$d' ~/y", [["Get-ChildItem", "x/x", "$d", "/h/y"]]),
        (
            "if (Test-Path x) { rm x } else { ls }",
            [["Test-Path", "x"], ["Remove-Item", "x"], ["Get-ChildItem"]],
        ),
        (r"& 'C:\Program Files\Git\git.exe' `" "\n status", [["git", "status"]]),
        ("'rm x'; <# rm y #> $a = @{ b = 'c' }", []),
    ],
)
def test_commands_are_listed(line, expected):
    assert listed(line) == expected


def test_folders_pipes_and_redirections_are_followed():
    _, first, second = commands(r"cd web\app; gc a | sort 2>&1 >> out\b", cwd=r"C:\p")
    assert (second.cwd, second.upstream, first.downstream) == ("C:/p/web/app", [first], [second])
    assert [(redirect.path, redirect.truncates) for redirect in second.redirects] == [
        ("C:/p/web/app/out/b", False)
    ]


@pytest.mark.parametrize(
    ("line", "error"),
    [("echo 'a", ParseError), ("@'\n" * 2, ParseError), ("a )", ParseError), ("(" * 99, LimitError)],
)
def test_a_line_that_cannot_be_read_is_refused(line, error):
    with pytest.raises(error):
        listed(line)


@given(
    st.lists(st.sampled_from("rm $a = ( ) { } | ; , & > ' \" ` @ foreach in cd if x".split()), max_size=12)
)
def test_no_line_hides_the_next_one_unless_it_is_refused(words):
    with suppress(ShellError):
        assert listed(" ".join(words) + " \ngit status")[-1] == ["git", "status"]
