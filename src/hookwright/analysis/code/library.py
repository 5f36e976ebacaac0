"""What the functions of Python's and Node's libraries do."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from hookwright.analysis import facts, launch
from hookwright.analysis.code import contents, methods, processes, requests
from hookwright.analysis.code.objects import (
    ENVIRONMENTS,
    Argv,
    Call,
    File,
    Function,
    Library,
    Native,
    Redirection,
)
from hookwright.analysis.comparing import Match, compare, end_of
from hookwright.analysis.replies import parse_json
from hookwright.analysis.values import (
    GAP,
    GROUNDS,
    HOLE,
    UNKNOWN,
    Field,
    Origin,
    Regex,
    Symbol,
    Value,
)

Effect = Callable[[Call], Value]

_FUNCTIONS: dict[str, Effect] = {}


def _does(names: str) -> Callable[[Effect], Effect]:
    def register(effect: Effect) -> Effect:
        _FUNCTIONS.update(dict.fromkeys(names.split(), effect))
        return effect

    return register


def call_function(call: Call) -> Value:
    name = call.name.replace(".promises.", ".").replace(".default", "").removesuffix("Sync")
    call = call._replace(name=name)
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](call)
    holder, _, last = name.rpartition(".")
    if holder in contents.STREAMS or holder in contents.INPUTS or holder in ENVIRONMENTS:
        return methods.call_on_standard(call._replace(name=last, receiver=Library(holder)))
    client = requests.client_of(name)
    return methods.call_network(call, client) if client else methods.call_unknown(call)


# Output and exits


@_does("print builtins.print pprint.pprint")
@_does("console.log console.info console.debug console.dir console.error console.warn")
def _print(call: Call) -> Value:
    stream = "stderr" if call.name in ("console.error", "console.warn") else "stdout"
    target = call.keywords.get("file") or call.module.attribute(Library("sys"), stream)
    text = call.machine.join(map(call.module.as_text, call.args), " ")
    contents.write_to(call.machine, target, text + "\n")
    return None


@_does("sys.exit exit quit os._exit process.exit Deno.exit")
def _exit(call: Call) -> Value:
    machine = call.machine
    status = call.arg(0, default=call.module.program.state.get("exitCode"))
    if call.module.is_python and any(isinstance(option, str) for option in machine.options(status)):
        machine.write(status, "2")
        status = 1
    machine.exit(status)
    return None


@_does("logging.warning logging.error logging.critical logging.exception")
def _log(call: Call) -> Value:
    call.machine.write(call.derived(), "2", program="logging")
    return None


@_does("contextlib.redirect_stdout")
def _redirect(call: Call) -> Value:
    return Redirection(call.arg(0))


@_does("logging.getLogger")
def _logger(call: Call) -> Value:
    return Library("logging")


@_does("json.loads json.load JSON.parse orjson.loads")
def _parse(call: Call) -> Value:
    machine = call.machine
    parsed = []
    for text in machine.texts(contents.content(machine, call.arg(0))):
        try:
            parsed.append(parse_json(machine, text))
        except ValueError:
            parsed.append(machine.derived(text))
    return machine.choice(parsed)


@_does("json.dumps JSON.stringify")
def _encode(call: Call) -> Value:
    return call.machine.encoded(contents.whole(call.arg(0)))


@_does("json.dump")
def _dump(call: Call) -> Value:
    contents.write_to(call.machine, call.arg(1, "fp"), _encode(call))
    return None


# Values


@_does(
    "os.fspath os.path.normpath path.normalize asyncio.run Promise.resolve"
    " Object.freeze util.promisify textwrap.dedent list tuple set frozenset sorted Set Array.from Response"
    " io.TextIOWrapper copy.deepcopy structuredClone"
)
def _same(call: Call) -> Value:
    return call.arg(0, default=[])


@_does("str String")
def _string(call: Call) -> Value:
    return call.module.as_text(call.arg(0, default=""))


@_does("dict Object.assign")
def _merge(call: Call) -> Value:
    first = call.arg(0, default=None)
    merged = first if isinstance(first, dict) and call.name != "dict" else {}
    for part in (*call.args, call.keywords):
        merged |= part if isinstance(part, dict) else {GAP: contents.whole(part)}
    return merged


@_does("Buffer.concat")
def _concatenate(call: Call) -> Value:
    chunks = call.arg(0)
    return call.machine.join(chunks) if isinstance(chunks, list) else chunks


@_does("len isinstance bool Boolean Array.isArray")
def _measure(call: Call) -> Value:
    if call.name == "len" and isinstance(arguments := call.arg(0), Argv):
        return arguments.length()
    return Symbol(call.derived().origins & GROUNDS if call.name == "len" else Origin.NONE)


@_does("re.compile RegExp")
def _compile(call: Call) -> Value:
    return call.machine.choice(Regex(source) for source in call.machine.options(call.arg(0)))


@_does("re.match re.fullmatch re.search")
def _search(call: Call) -> Value:
    how = Match.REGEX if call.name == "re.search" else Match.REGEX_AT_START
    return compare(call.machine, call.arg(1), call.arg(0), how)


@_does("fnmatch.fnmatch fnmatch.fnmatchcase minimatch minimatch.minimatch path.matchesGlob")
def _glob(call: Call) -> Value:
    return compare(call.machine, call.arg(0), call.arg(1), Match.GLOB)


@_does(
    "base64.b64decode base64.urlsafe_b64decode base64.b32decode base64.b85decode base64.decodebytes atob"
    " bytes.fromhex binascii.unhexlify binascii.a2b_base64 codecs.decode zlib.decompress gzip.decompress"
    " marshal.loads zlib.inflate zlib.gunzip String.fromCharCode chr codecs.encode"
    " decodeURIComponent unescape lzma.decompress bz2.decompress"
)
def _decode(call: Call) -> Value:
    match call.name, call.args:
        case "chr" | "String.fromCharCode", [int(code)] if code in map(ord, "\n\"'`\\"):
            return chr(code)  # spelled so only to avoid escaping it
    return call.derived(Origin.DECODED)


@_does("Buffer.from")
def _buffer(call: Call) -> Value:
    return _decode(call) if call.arg(1) in ("base64", "base64url", "hex") else call.arg(0)


@_does("Promise")
def _promise(call: Call) -> Value:
    results: list[Value] = []
    call.module.apply(call.arg(0), [Native(lambda args: results.extend(args[:1])), UNKNOWN])
    return call.machine.choice(results)


# The environment and files


@_does("os.getenv")
def _getenv(call: Call) -> Value:
    return methods.call_on_standard(call._replace(name="get", receiver=Library("os.environ")))


@_does("os.path.expandvars")
def _expand(call: Call) -> Value:
    machine = call.machine
    text = machine.text(call.arg(0))
    return re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda name: machine.text(machine.getenv(name[1] or name[2])), text)


@_does("os.putenv")
def _putenv(call: Call) -> Value:
    call.module.store(Library("os.environ"), call.arg(0), call.arg(1))
    return None


@_does("os.getcwd pathlib.Path.cwd process.cwd Deno.cwd")
def _cwd(call: Call) -> Value:
    return call.machine.cwd


@_does("os.chdir process.chdir")
def _chdir(call: Call) -> Value:
    call.machine.change_directory(call.arg(0))
    return None


@_does("pathlib.Path.home os.homedir")
def _home(call: Call) -> Value:
    return call.machine.getenv("HOME")


@_does("os.path.join path.join pathlib.Path pathlib.PurePath pathlib.PurePosixPath path.resolve")
def _join(call: Call) -> Value:
    last = call.arg(len(call.args) - 1) if call.args else "."
    if isinstance(last, Field) and (call.name != "path.join" or len(call.args) == 1):
        return last
    is_absolute = isinstance(last, str) and last.startswith("/") and call.name != "path.join"
    joined = last if is_absolute else call.machine.join(call.args or ["."], "/")
    return call.machine.path(joined) if call.name == "path.resolve" else joined


@_does(
    "os.path.abspath os.path.realpath fs.realpath os.path.expanduser os.path.exists os.path.isfile fs.exists"
)
def _as_method(call: Call) -> Value:
    name = {"expanduser": "expanduser", "exists": "exists", "isfile": "exists"}.get(call.name.split(".")[-1])
    return methods.call_method(Call(call.module, name or "resolve", [], {}, call.arg(0)))


@_does("os.path.dirname path.dirname")
def _dirname(call: Call) -> Value:
    return call.machine.choice(
        contents.parent(call.machine, one) for one in call.machine.options(call.arg(0))
    )


@_does("os.path.basename path.basename os.path.relpath path.relative")
def _end_of_path(call: Call) -> Value:
    return end_of(call.machine, call.machine.join(call.args))


@_does("url.fileURLToPath url.pathToFileURL URL")
def _url(call: Call) -> Value:
    text = call.machine.text(call.arg(0))
    if call.name == "URL":
        return (
            posixpath.join(posixpath.dirname(call.machine.text(call.arg(1))), text) if call.args[1:] else text
        )
    return text.removeprefix("file://") if call.name == "url.fileURLToPath" else f"file://{text}"


@_does("shutil.which")
def _which(call: Call) -> Value:
    call.machine.probe(call.arg(0))
    return call.machine.choice([call.arg(0), None])


@_does("open io.open codecs.open os.open os.fdopen fs.open fs.createReadStream fs.createWriteStream Bun.file")
def _open(call: Call) -> Value:
    path, mode = call.arg(0, "file"), call.arg(1, "mode", "r")
    if path in (0, "/dev/stdin") or (isinstance(path, Library) and path.name == "sys.stdin.fd"):
        call.machine.reopen(path)
        return Library("sys.stdin")
    writes = "Write" in call.name or (isinstance(mode, str) and bool(set(mode) & set("wax+")))
    call.machine.open(path, writes=writes)
    return File(path)


@_does("fs.readFile fs.read Deno.readTextFile")
def _read(call: Call) -> Value:
    content = contents.content(call.machine, _open(call._replace(args=call.args[:1])))
    for callback in call.args[1:]:
        if isinstance(callback, Function):
            call.module.apply(callback, [UNKNOWN, content])
    return content


@_does("fs.writeFile fs.appendFile fs.write os.write Bun.write Deno.writeTextFile")
def _write(call: Call) -> Value:
    path = call.arg(0)
    streams = {1: "sys.stdout", "/dev/stdout": "sys.stdout", 2: "sys.stderr", "/dev/stderr": "sys.stderr"}
    if isinstance(path, int | str) and path in streams:
        path = Library(streams[path])
    contents.write_to(call.machine, path if isinstance(path, File | Library) else File(path), call.arg(1))
    return None


@_does(
    "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree shutil.move"
    " os.replace os.rename os.symlink fs.copyFile fs.cp fs.rename fs.symlink"
)
def _copy(call: Call) -> Value:
    call.machine.write_file(call.arg(1), call.machine.read_file(call.arg(0)))
    return None


@_does("urllib.request.urlretrieve")
def _retrieve(call: Call) -> Value:
    call.machine.write_file(call.arg(1), call.machine.request(call.arg(0)))
    return [call.arg(1), UNKNOWN]


@_does("input fileinput.input stream/consumers.text stream/consumers.json")
def _input(call: Call) -> Value:
    return call.machine.read_stdin()


@_does("netrc.netrc")
def _read_logins(call: Call) -> Value:
    return call.machine.read_file(call.arg(0, default=call.machine.join([_home(call), "/.netrc"])))


@_does("getpass.getpass")
def _ask(call: Call) -> Value:
    return call.machine.read_file("/dev/tty")


@_does("readline.createInterface")
def _lines(call: Call) -> Value:
    return call.option("input") or call.arg(0)


# Other code


@_does("require import")
def _require(call: Call) -> Value:
    return call.machine.choice(
        call.module.program.require(name, call.module) for name in call.machine.texts(call.arg(0))
    )


@_does("module.createRequire")
def _create_require(call: Call) -> Value:
    return Library("require")


@_does("__import__ importlib.import_module")
def _import(call: Call) -> Value:
    return call.module.program.import_python(call.machine.text(call.arg(0)), 0, call.module)


@_does("getattr")
def _getattr(call: Call) -> Value:
    name = call.arg(1)
    return call.module.attribute(call.arg(0), name) if isinstance(name, str) else call.derived()


@_does("sys.path.insert sys.path.append")
def _extend_search_path(call: Call) -> Value:
    call.module.program.search_path[:0] = map(
        call.machine.path, call.machine.options(call.args[-1:] and call.args[-1])
    )
    return None


@_does("compile")
def _compile_code(call: Call) -> Value:
    return call.arg(0)


@_does("pickle.loads")
def _unpickle(call: Call) -> Value:
    return call.machine.evaluate_unknown(call.machine.derived(call.arg(0)))


@_does("exec eval Function vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script")
def _evaluate(call: Call) -> Value:
    code = call.args[-1] if call.name == "Function" and call.args else call.arg(0)
    for text in call.machine.texts(code):
        if HOLE.sub("", text).strip():
            call.module.program.load(facts.Code(text, call.module.code.language, call.machine.at))
        else:
            call.machine.evaluate_unknown(text)
    return call.derived()


@_does("runpy.run_path child_process.fork")
def _run_file(call: Call) -> Value:
    interpreter = "python" if call.module.is_python else "node"
    return launch.run_file(call.machine, call.machine.text(call.arg(0)), [], interpreter)


@_does("shlex.quote")
def _quote(call: Call) -> Value:
    return call.machine.join(["'", call.arg(0), "'"])


_does(processes.SPAWNERS)(processes.spawn)
_does("argparse.ArgumentParser")(lambda call: Library("argparse.parser"))
_does("argparse.parser.add_argument")(processes.add_argument)
_does("argparse.parser.add_subparsers")(processes.add_subparsers)
_does("argparse.parser.parse_args")(lambda call: call.module.program.options)
