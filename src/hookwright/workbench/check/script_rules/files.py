"""Rules about whether a hook's scripts and programs can start."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.facts import Launch, Place
from hookwright.analysis.sources import Language, language_named_by, language_run_by
from hookwright.workbench.check.framework import Finding, MakeExecutable, Severity, UseLineFeeds, lint
from hookwright.workbench.check.project import Project, whole
from hookwright.workbench.check.script_rules.command_line import exec_form_misuse
from hookwright.workbench.check.script_rules.subjects import INSTALLED_FOLDERS, Hook, command_hooks

_LOOKS_LIKE_CODE = r"(?m)^(import \w|from [\w.]+ import |const \w.*=|def \w+\()"
_BATCH_FILE = r"(?i)\s*@(echo|rem|setlocal)\b"
_AFTER_SYNTAX_ERROR: dict[str, str] = {
    **dict.fromkeys((Language.SH, Language.BASH), "the hook exits 2"),
    "jq": "jq fails and prints nothing",
    "a test": "it never succeeds",
}


def _direct(hook: Hook) -> list[Launch]:
    """The scripts that are run by their own name. A batch file is for Windows, which has no run bit or #!."""
    named = (launch for launch in hook.reading.all(Launch) if launch.source.raw and not launch.interpreter)
    return [launch for launch in named if not re.match(_BATCH_FILE, launch.source.raw)]


@lint("script-not-executable", Severity.ERROR, each=command_hooks, repairs=True)
def script_not_executable(hook: Hook) -> Iterator[Finding]:
    """A script is run directly but has no run bit, so it never starts and nothing is blocked.

    Run `chmod +x` on it and commit that, or name its interpreter in the command.
    """
    for launch in _direct(hook):
        source = launch.source
        if not source.is_executable:
            message = f"{source.path.name} is not executable, so it never runs"
            repair = MakeExecutable(source.path) if source.is_inside else None
            doubt = "the project's setup may mend that" if hook.project.subjects(_chmods) else ""
            if any(one.interpreter and one.source is source for one in hook.reading.all(Launch)):
                doubt = "the code may start it in another way"
            yield hook.finding(Place(source.path), message, "run chmod +x on it", repair, doubt=doubt)


def _chmods(project: Project) -> list[str]:
    """Where hooks are given run bits: by a hook, or in setup, which on the user's own machine is overdue."""
    texts = [handler.summary for handler in project.handlers]
    texts += [] if project.own_layers else [project.setup_text]
    return re.findall(r"chmod .{0,100}(?<!git)(?<!git/)hooks", "\n".join(texts))


@lint("crlf-line-endings", Severity.ERROR, each=command_hooks, repairs=True)
def crlf_line_endings(hook: Hook) -> Iterator[Finding]:
    """A shell script or a `#!` line ends its lines with CRLF, and the CR becomes part of the last word.

    Save the file with LF, and keep it so with `* text=auto eol=lf` in `.gitattributes`.
    """
    for launch in hook.reading.all(Launch):
        source = launch.source
        language = (
            language_run_by(launch.interpreter) if launch.interpreter else source.language or Language.SH
        )
        in_shebang = not launch.interpreter and source.shebang and "\r" in source.raw.partition("\n")[0]
        if in_shebang or (language and language.is_shell and source.line_end != "\n"):
            outcome = "its interpreter is not found" if in_shebang else "the shell misreads its commands"
            is_crlf = source.line_end == "\r\n"
            message = f"{source.path.name} has {'CRLF' if is_crlf else 'CR'} line endings, so {outcome}"
            repair = UseLineFeeds(source.path) if source.is_inside and is_crlf else None
            yield hook.finding(Place(source.path), message, "save it with LF line endings", repair)


@lint("bad-shebang", Severity.ERROR, each=command_hooks)
def bad_shebang(hook: Hook) -> Iterator[Finding]:
    """A script is run directly, but its first line does not name the right interpreter.

    Start the file with a line such as `#!/usr/bin/env python3`, or name the interpreter in the command.
    """
    for launch in _direct(hook):
        source = launch.source
        at, name = hook.locate(Place(source.path)), source.path.name
        is_shell = (
            source.language.is_shell if source.language else not re.search(_LOOKS_LIKE_CODE, source.raw)
        )
        if source.has_byte_order_mark and source.shebang:
            yield Finding(
                at, f"{name} has a byte order mark before #!, so /bin/sh reads it", "save it without one"
            )
        elif source.shebang and not source.shebang[0].startswith("/"):
            message = f"#!{source.shebang[0]} is not an absolute path, so {name} cannot start"
            yield Finding(at, message, f"write #!/usr/bin/env {os.path.basename(source.interpreter)}")
        elif (
            source.shebang[2:]
            and source.shebang[0].endswith("/env")
            and not source.shebang[1].startswith("-")
        ):
            message = f"Linux hands env the rest of the #! line as one word, so {name} cannot start"
            yield Finding(at, message, "put -S after env")
        elif (
            source.shebang
            and is_shell
            and not (name.endswith(".cmd") or (language_named_by(name) or Language.SH).is_shell)
        ):
            yield Finding(
                at, f"{name} is not a shell script, but its #! line names a shell", "name its own interpreter"
            )
        elif not source.shebang and (not is_shell or re.search(r"\A(\s|#.*\n)*#!.*bash", source.raw[:500])):
            message = f"{name} has no #! on its first line, so /bin/sh reads it as a shell script"
            yield Finding(at, message, "put #! and its interpreter on line 1, or name that in the command")


@lint("bashism-under-sh", Severity.ERROR, each=command_hooks)
def bashism_under_sh(hook: Hook) -> Iterator[Finding]:
    """Bash syntax is run by `/bin/sh`, which is dash on Debian and Ubuntu.

    Commands run under `/bin/sh` even with `"shell": "bash"`. Use POSIX syntax, or a script run by bash.
    """
    first_in_file = {found.at.file: found for found in reversed(hook.reading.all(facts.Bashism))}
    for found in first_in_file.values():
        message = (
            f"`{found.syntax}` is bash syntax, but /bin/sh runs this, so it goes wrong where that is dash"
        )
        with_bash = "run the script with bash" if found.at.file else "move the command to a bash script"
        fix = with_bash if found.instead == "bash" else f"use {found.instead}, or {with_bash}"
        yield hook.finding(found.at, message, fix)


@lint("script-syntax-error", Severity.ERROR, each=command_hooks)
def script_syntax_error(hook: Hook) -> Iterator[Finding]:
    """The command or a script does not parse.

    Correct it. A shell exits 2 on a syntax error, which blocks; Python and Node exit 1, which does not.
    """
    for fault in hook.reading.all(facts.SyntaxFault):
        outcome = _AFTER_SYNTAX_ERROR.get(fault.language, "the hook exits 1 before it has done anything")
        doubt = ""
        if fault.language in (Language.SH, Language.BASH):
            if not hook.language_at(fault.at).is_shell:
                outcome, doubt = "the command that is started here fails", "it may be for another system"
            elif hook.event.can_block:
                outcome += ", which counts as a refusal"
        message = f"this does not parse as {fault.language} ({fault.reason}), so {outcome}"
        yield hook.finding(fault.at, message, "correct the syntax", doubt=doubt)


@lint("program-missing", Severity.WARNING, each=whole)
def program_missing(project: Project) -> Iterator[Finding]:
    """A program that a hook needs is not on this machine's `PATH`.

    Install it, or test for it with `command -v`. It is `info` if only some paths through the hook need it,
    and with `--project-only`.
    """
    needs = [(hook, need) for hook in project.subjects(command_hooks) for need in _needs(hook)]
    seen = set()
    for hook, (name, place, is_optional) in sorted(needs, key=lambda pair: pair[1][2]):
        search_path = hook.environment.get("PATH") or project.environ.get("PATH")
        if name not in seen and shutil.which(name, path=search_path) is None:
            message = f"{name} is not installed here, so the hooks that need it fail"
            fix = f"install {os.path.basename(name)}, or test for it with `command -v`"
            may_lack = (
                is_optional or not project.own_layers or not INSTALLED_FOLDERS.isdisjoint(name.split("/"))
            )
            yield Finding(hook.locate(place), message, fix, severity=Severity.INFO if may_lack else None)
        seen.add(name)


def _needs(hook: Hook) -> list[tuple[str, Place, bool]]:
    """Each program that the hook runs without looking for it first, and whether it can do without."""
    reading, probed = hook.reading, hook.probed
    # Code that was not read may define functions, and a PATH of the hook's own may find anything.
    has_own_path = any(export.name == "PATH" for export in reading.all(facts.Export))
    may_define = reading.has(facts.Unread) and any(map(reading.mentions, ("source ", "eval ", '. "', ". $")))
    if has_own_path or may_define or any(exec_form_misuse(hook)):
        return []
    needs = [(run.argv[0], run.at, run.may_fail or run.arm.is_conditional) for run in reading.all(facts.Run)]
    needs += [
        (launch.source.interpreter, Place(launch.source.path), launch.arm.is_conditional)
        for launch in _direct(hook)
        if launch.source.raw.startswith(("#!/", "#! /"))
    ]
    return [need for need in needs if need[0] not in probed and re.fullmatch(r"[\w./+-]+", need[0])]


@lint("script-unread", Severity.INFO, each=command_hooks)
def script_unread(hook: Hook) -> Iterator[Finding]:
    """A script was not read, so the rules about what scripts do say nothing of it.

    Try it with `hookwright fire`.
    """
    for unread in hook.reading.all(facts.Unread):
        if unread.file and os.path.lexists(unread.file) and not hook.reading.all(facts.SyntaxFault):
            message = f"{unread.file.name} was not checked, because {unread.why}"
            yield hook.finding(unread.at, message, "try the hook with `hookwright fire`")
