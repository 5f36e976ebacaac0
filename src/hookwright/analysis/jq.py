"""The reader of jq filters: the fields that they read and the objects that they build."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import reduce

from hookwright.analysis import facts
from hookwright.analysis.arguments import Arguments
from hookwright.analysis.comparing import Match, compare
from hookwright.analysis.machine import Machine
from hookwright.analysis.replies import parse_json
from hookwright.analysis.values import GAP, HOLE, UNKNOWN, Field, Value, is_known

Filter = Callable[[Value], Value]

_TOKEN = re.compile(
    r'\s*(?:#.*\s*)*("(?:[^"\\]|\\\((?:[^()]|\([^()]*\))*+\)|\\.)*+"|[.$@]?[A-Za-z_]\w*|\d+(?:\.\d+)?'
    r"|//=?|[=!<>|+-]=|\S)"
)
_INTERPOLATION = re.compile(r"\\\(((?:[^()]|\([^()]*\))*+)\)")
# From the loosest binding to the tightest.
_OPERATORS = (
    ("|",), (",",), ("//",), ("=", "|=", "+=", "-=", "//="), ("or",), ("and",),
    ("==", "!=", "<", ">", "<=", ">="), ("+", "-"), ("*", "/", "%"),
)  # fmt: skip
_TESTS = {"startswith": Match.PREFIX, "endswith": Match.SUFFIX, "contains": Match.PART, "test": Match.REGEX}
_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "null": None, "empty": ""}
_NAMED = ("--arg", "--argjson", "--rawfile", "--slurpfile")


def run_jq(machine: Machine, args: list[str]) -> Value:
    """Follow one run of jq, and give its status."""
    variables: dict[str, Value] = {}
    rest, words = [], iter(args)
    for word in words:
        if word in _NAMED:
            name, value = next(words, ""), next(words, None)
            if value is None:
                return UNKNOWN  # jq prints its usage, and reads nothing
            variables[f"${name}"] = value if word == "--arg" else _parsed(machine, value)
        else:
            rest.append(word)
    given = Arguments.read(rest, "--indent -f --from-file")
    source, *files = ([GAP, *given.operands] if given.values("-f --from-file") else given.operands) or ["."]
    subject: Value = None
    if not given.values("-n --null-input --version"):
        subject = machine.read_file(files[0]) if files else machine.read_stdin()
        if given.values("-s --slurp -R --raw-input"):
            subject = machine.derived(subject)
        else:
            subject = _parsed(machine, subject)
    try:
        result = _Compiler(machine, source, variables).whole()(subject)
    except ValueError:
        result = machine.derived(subject, *variables.values())
    if is_known(source) and (reason := _plain_fault(source)):
        machine.note(facts.SyntaxFault(machine.at, "jq", reason))
    is_raw = given.values("-r -j --raw-output")
    shown = [
        machine.encoded(option)
        if isinstance(option, dict | list) or (option != "" and not is_raw)
        else option
        for option in machine.options(result)
    ]
    printed = [str(option).lower() if isinstance(option, bool) else option for option in shown]
    machine.write(machine.text(machine.choice(printed)) + "\n")
    return machine.derived(result) if given.values("-e --exit-status") else UNKNOWN


def _plain_fault(source: str) -> str:
    """What is surely wrong with a filter. Otherwise it may only have syntax that is not read here."""
    if "\\(" in source or "#" in source:  # quotes and brackets need not pair inside these
        return ""
    tokens = _TOKEN.findall(source.strip())
    if '"' in tokens:
        return "a quote is not closed"
    if any(tokens.count(opener) != tokens.count(closer) for opener, closer in ("()", "[]", "{}")):
        return "its brackets do not pair"
    return f"it ends in `{tokens[-1]}`" if tokens[-1:] in (["|"], ["//"], [","]) else ""


def _parsed(machine: Machine, text: Value) -> Value:
    try:
        return machine.choice(parse_json(machine, option) for option in machine.texts(text))
    except ValueError:
        return machine.derived(text)


class _Compiler:
    """Turns a filter into a function from one value to another. Raises ValueError at syntax it lacks."""

    def __init__(self, machine: Machine, source: str, variables: dict[str, Value]) -> None:
        self._machine = machine
        self._variables = variables
        self._tokens = _TOKEN.findall(source.strip())[::-1]
        machine.step(len(self._tokens))

    def whole(self) -> Filter:
        compiled = self._expression()
        if self._tokens:
            raise ValueError
        return compiled

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self, *expected: str) -> str:
        if not self._tokens or (expected and self._peek() not in expected):
            raise ValueError
        return str(self._tokens.pop())

    def _skip(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def _until(self, closer: str) -> Filter:
        inner = self._expression()
        self._take(closer)
        return inner

    def _expression(self, level: int = 0) -> Filter:
        if level == len(_OPERATORS):
            return self._path()
        left = self._expression(level + 1)
        if self._peek() not in _OPERATORS[level]:
            return left
        operator, right = self._take(), self._expression(level)
        if operator == "|":
            return lambda value: right(left(value))
        if operator == "=":  # its left side is a place, and is not read
            return lambda value: self._machine.derived(value, right(value))
        if operator == "|=":
            return lambda value: self._machine.derived(value, right(left(value)))
        return lambda value: self._combine(operator, left(value), right(value))

    def _combine(self, operator: str, left: Value, right: Value) -> Value:
        machine = self._machine
        if operator == "//":
            return machine.either([left, right])
        if operator in ("==", "!="):
            same = compare(machine, left, right, Match.EXACT)
            return same == (operator == "==") if isinstance(same, bool) else same
        if operator == "+" and (isinstance(left, dict) or isinstance(right, dict)):
            first, second = (side if isinstance(side, dict) else {GAP: side} for side in (left, right))
            return {**first, **second}
        if operator == "+" and (isinstance(left, str) or isinstance(right, str)):
            return machine.join([left, right])
        return machine.derived(left, right)

    def _path(self) -> Filter:
        starts_with_key = re.fullmatch(r"\.\w+", self._peek())
        term: Filter = (lambda value: value) if starts_with_key else self._term()
        keys: list[Filter] = []
        while (token := self._peek()) in ("[", "?", ".") or re.fullmatch(r'\.\w+|".*', token):
            self._take()
            if token == "[":
                keys.append(self._index())
            elif token not in ("?", "."):
                keys.append(self._string(token) if token[0] == '"' else _constant(token[1:]))
        if self._skip("as"):
            return self._binding(self._follow(term, keys))
        return self._follow(term, keys)

    def _follow(self, term: Filter, keys: list[Filter]) -> Filter:
        return lambda value: reduce(self._machine.member, (key(value) for key in keys), term(value))

    def _index(self) -> Filter:
        key = _constant(UNKNOWN) if self._peek() in (":", "]") else self._expression()
        while self._take() != "]":  # a slice
            key = _constant(UNKNOWN)
        return key

    def _binding(self, bound: Filter) -> Filter:
        name = self._take()

        def bind(value: Value) -> Value:
            self._variables[name] = bound(value)
            return value

        return bind

    def _term(self) -> Filter:
        token = self._take()
        nested = {"(": lambda: self._until(")"), "{": self._object, "[": self._array, "if": self._conditional}
        if token in nested:
            return nested[token]()
        if token == ".":
            return lambda value: value
        if token[0] == '"':
            return self._string(token)
        if token[0] == "$":
            return lambda value: self._machine.value(self._variables.get(token, UNKNOWN))
        if token in _CONSTANTS or token[0].isdigit() or HOLE.match(token):
            return _constant(_CONSTANTS.get(token, self._machine.derived(token)))
        if not re.fullmatch(r"@?\w+", token) or token in ("def", "reduce", "foreach", "try"):
            raise ValueError
        return self._function(token)

    def _function(self, name: str) -> Filter:
        arguments: list[Filter] = []
        while self._skip(";" if arguments else "("):
            arguments.append(self._expression())
        if arguments:
            self._take(")")

        def apply(value: Value) -> Value:
            # Functions such as `map` hand their argument something other than their own input.
            subject = value if name == "select" or name in _TESTS else self._machine.derived(value)
            given = [argument(subject) for argument in arguments]
            if name in _TESTS and given:
                return compare(self._machine, value, given[0], _TESTS[name])
            if name == "select":
                return value if isinstance(value, Field) else self._machine.derived(value, *given)
            return self._machine.derived(value, *given)

        return apply

    def _string(self, token: str) -> Filter:
        pieces = _INTERPOLATION.split(token[1:-1])
        parts = [
            _Compiler(self._machine, piece, self._variables).whole()
            if index % 2
            else _constant(json.loads(f'"{piece}"', strict=False))
            for index, piece in enumerate(pieces)
        ]
        return lambda value: self._machine.join(part(value) for part in parts)

    def _array(self) -> Filter:
        inner = _constant(None) if self._skip("]") else self._until("]")
        return lambda value: [inner(value)]

    def _object(self) -> Filter:
        entries: list[tuple[Filter, Filter]] = []
        while not self._skip("}"):
            token = self._peek()
            key = self._term() if token[:1] in '"(' else _constant(self._take().removeprefix("$"))
            if self._skip(":"):
                item = self._expression(2)
                while self._skip("|"):
                    item = _piped(item, self._expression(2))
            elif token[0] == "$":
                item = _constant(self._variables.get(token, UNKNOWN))
            else:
                item = self._follow(lambda value: value, [key])
            entries.append((key, item))
            self._skip(",")
        return lambda value: {self._machine.text(key(value)): item(value) for key, item in entries}

    def _conditional(self) -> Filter:
        test, then = self._until("then"), self._expression()
        word = self._take("elif", "else", "end")
        otherwise: Filter = lambda value: value  # noqa: E731
        if word != "end":
            otherwise = self._conditional() if word == "elif" else self._until("end")

        def choose(value: Value) -> Value:
            outcome = test(value)
            truth = outcome if isinstance(outcome, bool) else None
            about = self._machine.origins(outcome)
            return self._machine.branch(truth, about, lambda: then(value), lambda: otherwise(value))

        return choose


def _constant(constant: Value) -> Filter:
    return lambda value: constant


def _piped(first: Filter, second: Filter) -> Filter:
    return lambda value: second(first(value))
