"""Follow a shell script, command by command."""

from __future__ import annotations

import copy
import re
from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, takewhile

from hookwright.analysis import facts, launch, programs
from hookwright.analysis.comparing import Match, agreed, compare
from hookwright.analysis.facts import Code
from hookwright.analysis.flow import Body, Frame, Scope, Way
from hookwright.analysis.machine import Machine, Status, check_of, status_code
from hookwright.analysis.shell import conditions
from hookwright.analysis.shell.bashisms import bashisms
from hookwright.analysis.shell.builtins import BUILTINS, DECLARATIONS, as_status
from hookwright.analysis.shell.redirects import redirected, redirections
from hookwright.analysis.shell.words import Shell
from hookwright.analysis.sources import Language
from hookwright.analysis.values import UNKNOWN, Origin, Symbol, Value
from hookwright.shell import ParseError, ShellError, parse, tree

_CHECK_SCRIPT = re.compile(r"^(?:(?:ba)?sh |python3? |node )?\S*/([\w.-]*(?:test|lint|check|verify)[\w.-]*)")
_MASKING_FILTERS = ("tail", "head", "tee", "cat", "sed", "cut", "sort", "uniq", "tr")


class Masked(Symbol):
    """The status of a pipeline that ends in a filter. It is a fault only once something relies on it."""

    def __init__(self, fact: facts.MaskedStatus, *, is_logged: bool) -> None:
        super().__init__()
        self.fact = fact
        self.is_logged = is_logged  # the output goes to a file, so merely ending with it relies on nothing


def read_shell(machine: Machine, code: Code, argv: Sequence[str]) -> Value:
    """Follow a script as a process of its own, and give its status."""
    shell = ShellReader(machine, code, argv)
    shebang = code.text.partition("\n")[0].split() if code.text.startswith("#!") else []
    options = [*takewhile(_is_option, machine.shell_options), *filter(_is_option, shebang)]
    BUILTINS["set"](shell, options)
    with machine.setting(shell_options=()):
        status = shell.include(code)
    if machine.exhaustive:
        for name in [name for name in shell.functions if name not in shell.called]:
            shell.call(name, None)
    shell.exit(status, explicit=False)
    return status


class ShellReader(Shell):
    """Follows the commands of one shell process."""

    def __init__(self, machine: Machine, code: Code, argv: Sequence[str]) -> None:
        super().__init__(machine, code, argv)
        self.functions: dict[str, tuple[tree.Function, Code]] = {}
        self.called: set[str] = set()
        self._calling: tuple[str, ...] = ()
        self._is_tested = False

    def include(self, code: Code) -> Value:
        try:
            script = self.machine.situation.sources.once(parse, code.text)
        except ParseError as error:
            if start := _start_up_to_exit(code.text):
                return self.include(code._replace(text=start))
            return launch.reject(self.machine, code, error.line, error.reason)
        except ShellError as error:
            return launch.reject(self.machine, code, 1, str(error), is_sure=False)
        with self.setting(code=code, function=Frame() if code.path else self.function):
            # A script that looks at BASH_VERSION knows that it may not be in bash.
            if code.language is Language.SH and "BASH_VERSION" not in code.text:
                for node, syntax, instead in self.machine.situation.sources.once(bashisms, script):
                    self.machine.note(facts.Bashism(self._place(node), syntax, instead))
            body = partial(self.run, script.body)
            return self.machine.call(self.function, body) if code.path else body()

    def get(self, name: str) -> Value:
        if name == "?":
            self._rely_on(self.last_status)
        return super().get(name)

    def subshell(self, node: tree.Node) -> Value:
        inner = copy.copy(self)
        inner.globals = inner.scope = Scope(self.machine)
        scope: Scope | None = self.scope
        while scope is not None:
            inner.scope.names = {name: list(found) for name, found in scope.names.items()} | inner.scope.names
            scope = scope.parent
        self.machine.step(len(inner.scope.names) // 20)
        inner.traps, inner.function, inner.loop = [], self.machine.process, self.machine.process
        return inner.run(node)

    def exit(self, status: Value, *, explicit: bool = True) -> None:
        if not explicit and isinstance(status, Masked) and status.is_logged:
            status = 0
        self._rely_on(status)
        ending = self.machine.status(status, self.machine.process, explicit=explicit)
        traps, self.traps = self.traps, []
        for trap in traps:
            self.machine.perhaps(partial(self.include, trap), way=Way.ERROR)
        self.traps = traps
        self.machine.leave(self.machine.process, ending)

    def run(self, node: tree.Node) -> Value:
        self.machine.step()
        if not isinstance(node, tree.Block):
            self.machine.at = self._place(node)
        if isinstance(node, tree.Compound) and node.redirects:
            with redirected(self, node.redirects):
                self.last_status = self._command(node)
        else:
            self.last_status = self._command(node)
        return self.last_status

    def _place(self, node: tree.Node) -> facts.Place:
        starts = self.machine.situation.sources.once(_line_starts, self.code.text)
        return self.code.place(bisect(starts, node.start) + 1)

    def _command(self, node: tree.Node) -> Value:
        match node:
            case tree.Simple():
                return self._simple(node)
            case tree.Block():
                return self._block(node.commands)
            case tree.AndOr():
                return self._and_or(node)
            case tree.Pipeline():
                return self._pipeline(node)
            case tree.If():
                return self._if(node.branches, node.otherwise)
            case tree.Case():
                return self._case(self.text(node.word), node.arms)
            case tree.While() | tree.For() | tree.ArithmeticFor():
                return self._loop(node)
            case tree.Group():
                body = partial(self.subshell, node.body)
                return self.machine.child(body) if node.subshell else self.run(node.body)
            case tree.Conditional():
                words = [self.text(word) for word in node.words]
                return as_status(conditions.evaluate(self.machine, words, patterns=True))
            case tree.ArithmeticCommand():
                return self.arithmetic(node.expression)
            case tree.Function():
                self.functions[node.name] = (node, self.code)
            case tree.Background() | tree.Coproc():
                with self.machine.setting(stdin=""):
                    self.machine.child(partial(self.subshell, node.command))
        return 0

    def _block(self, commands: Sequence[tree.Node]) -> Value:
        status: Value = 0
        for command in commands:
            status = self.run(command)
            if self.exits_on_error and not self._is_tested and _can_end_shell(command):
                self._rely_on(status)
                failed = [
                    one for one in self.machine.options(status) if isinstance(one, Status) and one.exit.status
                ]
                if failed:
                    self.machine.perhaps(partial(self._fail, self.machine.choice(failed)))
        return status

    def _fail(self, status: Value) -> Value:
        self.exit(status)
        return status

    def _rely_on(self, status: Value) -> None:
        for option in self.machine.options(status):
            if isinstance(option, Masked):
                self.machine.note(option.fact)

    def _test(self, node: tree.Node, *, may_fail: bool) -> Value:
        with self.setting(_is_tested=True), self.machine.setting(may_fail=may_fail or self.machine.may_fail):
            return self.run(node)

    def _on_status(self, status: Value, succeeded: Body, failed: Body) -> Value:
        options = self.machine.options(status)
        truth = agreed(None if (code := status_code(one)) is None else code == 0 for one in options)
        about = self.machine.origins(status)
        for option in options:
            about |= option.exit.arm.about if isinstance(option, Status) else Origin.NONE
        return self.machine.branch(truth, about, succeeded, failed)

    def _and_or(self, node: tree.AndOr) -> Value:
        shrugs = re.fullmatch(r"true|:|exit 0", self.code.text[node.commands[-1].start : node.end].strip())
        status = self._test(node.commands[0], may_fail="||" in node.operators)
        for index, (operator, command) in enumerate(zip(node.operators, node.commands[1:], strict=True)):
            if not (shrugs and operator == "||"):
                self._rely_on(status)
            # Under `a && b && c`, the last command runs inside the arm of the one before it.
            if set(node.operators[index:]) == {operator} and node.commands[index + 2 :]:
                command = tree.AndOr(
                    command.start, node.end, node.commands[index + 1 :], node.operators[index + 1 :]
                )
                return self._either_way(status, operator, partial(self.run, command))
            may_fail = operator == "||" or "||" in node.operators[index + 1 :]
            status = self._either_way(status, operator, partial(self._test, command, may_fail=may_fail))
        return status

    def _either_way(self, status: Value, operator: str, body: Body) -> Value:
        if operator == "||":
            return self._on_status(status, lambda: 0, partial(self._after, status, body))
        failures = [one for one in self.machine.options(status) if status_code(one) != 0]
        return self._on_status(status, body, lambda: self.machine.choice(failures))

    def _after(self, status: Value, body: Body) -> Value:
        self.last_status = self.machine.choice(
            one for one in self.machine.options(status) if status_code(one) != 0
        )
        return body()

    def _if(self, branches: Sequence[tree.Branch], otherwise: tree.Block | None) -> Value:
        if not branches:
            return self.run(otherwise) if otherwise else 0
        status = self._test(branches[0].condition, may_fail=False)
        self._rely_on(status)
        rest = partial(self._after, status, partial(self._if, branches[1:], otherwise))
        return self._on_status(status, partial(self.run, branches[0].body), rest)

    def _case(self, subject: str, arms: Sequence[tree.Arm]) -> Value:
        machine = self.machine
        bodies: list[Body] = []
        for arm in arms:
            machine.at = self._place(arm)
            patterns = [self.text(pattern) for pattern in arm.patterns]
            outcomes = [
                pattern == "*" or compare(machine, subject, pattern, Match.GLOB) for pattern in patterns
            ]
            if machine.exhaustive or any(outcome is not False for outcome in outcomes):
                bodies.append(partial(self.run, arm.body))
            if not machine.exhaustive and any(outcome is True for outcome in outcomes):
                break
        else:
            bodies.append(lambda: 0)
        if len(bodies) == 1:
            return bodies[0]()
        return machine.fork([(Way.TEST, body) for body in bodies], machine.origins(subject))

    def _loop(self, node: tree.While | tree.For | tree.ArithmeticFor) -> Value:
        machine = self.machine
        if isinstance(node, tree.For):
            items = self.get("@") if node.words is None else list[Value](self.fields(node.words))
            # One that looks for options among the arguments does not take them for its input.
            if not re.search(r"(in|=)[\s\"']+-", self.code.text[node.start : node.end]):
                self._expect_arguments(node.words or [])
            elif items == [] and not machine.exhaustive:
                return 0
            item = machine.member(items, UNKNOWN)
            self.set(node.name, self._globbed(item) if _has_glob(node.words or []) else item)
        elif isinstance(node, tree.While):
            if "shift" in self.code.text[node.start : node.end]:
                return self._options_loop(node)
            self._test(node.condition, may_fail=False)
        else:
            self.arithmetic(node.header)
        return self._repeat(node.body)

    def _repeat(self, body: tree.Block) -> Value:
        with self.setting(loop=Frame()):
            self.machine.perhaps(lambda: self.machine.within(self.loop, partial(self.run, body)))
        return UNKNOWN

    def _options_loop(self, node: tree.While) -> Value:
        """Follow a loop that shifts through the arguments, in which `$1` is one of those given."""
        machine, given = self.machine, None if self.machine.exhaustive else self.arguments
        self.arguments = None
        self._test(node.condition, may_fail=False)
        if given != []:
            self.arguments = given and [
                machine.text(one) for one in (machine.choice(given), UNKNOWN, UNKNOWN)
            ]
            self._repeat(node.body)
        self.arguments = None
        return UNKNOWN

    def _expect_arguments(self, words: Sequence[tree.Word]) -> None:
        """Note where words take all of the script's arguments as input, and it has none."""
        parts = (part for word in words for part in word.parts if isinstance(part, tree.Parameter))
        if self.arguments == [] and not self.in_function and any(part.name in ("@", "*") for part in parts):
            self.machine.note(facts.MissingArgument(self.machine.at, "$@"))

    def _globbed(self, item: Value) -> Value:
        """The files that a glob matches. Only `audit` lists them, since a loop may run each one."""
        machine = self.machine
        if not machine.exhaustive:
            return machine.derived(item)
        paths = [machine.path(pattern) for pattern in machine.texts(item)]
        return machine.choice(
            one for path in paths for one in machine.situation.sources.matching(path) or [path]
        )

    def _pipeline(self, node: tree.Pipeline) -> Value:
        machine, at = self.machine, self.machine.at
        *feeders, last = node.commands
        piped, statuses = machine.stdin, []
        for command in feeders:
            with machine.setting(stdin=piped):
                piped, status = machine.capture(partial(self.subshell, command))
            statuses.append(status)
        with machine.setting(stdin=piped):
            status = machine.child(partial(self.subshell, last)) if feeders else self.run(last)
        checks = list(filter(None, map(check_of, statuses)))
        checks += _CHECK_SCRIPT.findall(self.code.text[node.start : node.commands[0].end][:200])
        name = last.words[0].literal if isinstance(last, tree.Simple) and last.words else None
        if self.has_pipefail and feeders:
            status = machine.choice([status, *(one for one in statuses if one != 0)])
        elif checks and name in _MASKING_FILTERS and "PIPESTATUS" not in self.code.text:
            is_logged = re.search(
                r">\s*+(?!&|/dev/)", self.code.text[last.start : last.end].replace(">>", ">")
            )
            return Masked(facts.MaskedStatus(at, checks[0], name), is_logged=bool(is_logged))
        return self._negated(status) if node.negated else status

    def _negated(self, status: Value) -> Value:
        machine = self.machine
        if isinstance(status, int):
            return int(not status)
        about = machine.origins(status)
        if self._is_tested or Origin.PAYLOAD not in about:
            return machine.derived(status)
        # Outside a condition, `! grep ...` is a way to say "exit 1 if it is found".
        return machine.branch(None, about, lambda: machine.status(1, None), lambda: 0)

    def _simple(self, node: tree.Simple) -> Value:
        machine, at = self.machine, self.machine.at
        name = node.words[0].literal if node.words else None
        if name in DECLARATIONS:
            return self._declare(name, node.words[1:])
        argv = self.fields(node.words)
        if not argv:
            return self._assign(node)
        added = {assignment.name: self.value(assignment.value) for assignment in node.assignments}
        machine.at = at
        # Any other program may be a hook itself, which is handed what there is.
        if programs.works_on_files(argv):
            self._expect_arguments(node.words)
        if argv == ["exec"]:
            machine.stdin, machine.sinks = redirections(self, node.redirects)
            return 0
        with redirected(self, node.redirects), machine.setting(at=at):
            if not added:
                return self._dispatch(argv)
            may_fail = machine.may_fail or "PATH" in added  # where it looks for the program is not known
            with machine.setting(environment=machine.environment | added, may_fail=may_fail):
                return self._dispatch(argv)

    def _dispatch(self, argv: list[str]) -> Value:
        if set(self.machine.texts(argv[0])) == {"true", "false"}:  # a flag, as in `if $failed`
            return self.machine.derived(argv[0])
        if argv[0] in self.functions and argv[0] not in self._calling:
            return self.call(argv[0], argv[1:])
        if argv[0] in BUILTINS:
            return BUILTINS[argv[0]](self, argv[1:])
        if argv[0].startswith("[") and argv[-1].endswith("]") and argv[1:]:
            self.machine.note(
                facts.SyntaxFault(self.machine.at, "a test", "its `[` is not a word of its own")
            )
            return UNKNOWN
        return UNKNOWN if argv[0] in self.functions else launch.run(self.machine, argv)

    def call(self, name: str, arguments: list[str] | None) -> Value:
        definition, code = self.functions[name]
        self.called.add(name)
        with self.setting(
            code=code, arguments=arguments, in_function=True, function=Frame(),
            scope=Scope(self.machine, self.scope), _calling=(*self._calling, name),
        ):  # fmt: skip
            return self.machine.call(self.function, partial(self.run, definition.body))

    def _assign(self, node: tree.Simple) -> Value:
        status: Value = 0
        for assignment in node.assignments:
            value = self.value(assignment.value)
            if any(isinstance(part, tree.Substitution) for part in assignment.value.parts):
                status = self.last_status
            self._expect_arguments([assignment.value])
            if assignment.index or assignment.append:
                old = self.get(assignment.name) if self.scope.owner(assignment.name) else ""
                if isinstance(old, list) and isinstance(value, list):
                    value = old + value
                else:
                    value = (
                        self.machine.derived(old, value)
                        if assignment.index
                        else self.machine.join([old, value])
                    )
            self.set(assignment.name, value)
        redirections(self, node.redirects)
        return status

    def _declare(self, builtin: str, words: Sequence[tree.Word]) -> Value:
        is_global = builtin in ("export", "readonly") or any(word.literal == "-g" for word in words)
        exports = builtin == "export" or any(word.literal == "-x" for word in words)
        for word in words:
            is_array = isinstance(word.parts[-1], tree.Array) if word.parts else False
            value: Value
            name, has_value, value = self.text(word).partition("=")
            if not name.isidentifier():
                continue
            if is_array:
                value = self.value(tree.Word(word.start, word.end, word.parts[-1:]))
            if self.in_function and not is_global:
                self.scope.set(name, value)
            elif has_value:
                self.set(name, value)
            if exports and (has_value or self.scope.owner(name)):
                self.machine.setenv(name, self.get(name))
        return 0


def _can_end_shell(command: tree.Node) -> bool:
    """Whether `set -e` looks at a command's status."""
    return isinstance(command, tree.Simple) or (isinstance(command, tree.Pipeline) and not command.negated)


def _is_option(word: str) -> bool:
    return re.fullmatch(r"-[a-z]+|pipefail|errexit", word) is not None


def _line_starts(text: str) -> list[int]:
    return list(accumulate(len(line) + 1 for line in text.split("\n")))


def _has_glob(words: Sequence[tree.Word]) -> bool:
    literals = (part for word in words for part in word.parts if isinstance(part, tree.Literal))
    return any(not part.quote and re.search(r"[*?]", part.text) for part in literals)


def _start_up_to_exit(text: str) -> str:
    """A script up to its first plain `exit`, if that parses. A shell never reads what follows."""
    if found := re.search(r"(?m)^(: *; *)?exit\b.*\n(?=\s*\S)", text):
        with suppress(ShellError):
            parse(text[: found.end()])
            return text[: found.end()]
    return ""
