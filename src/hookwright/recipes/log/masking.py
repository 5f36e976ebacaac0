"""Masks secrets in a text that is about to be stored or shown. Pure."""

import re
from collections.abc import Iterator, Mapping

MASK = "***"

_SECRET_WORDS = (
    "pass", "pw", "secret", "token", "key", "credential", "auth", "cookie", "session", "sig", "dsn", "_pat",
    "salt", "_sk", ".login",
)  # fmt: skip
# A name that ends like a secret's: API_TOKEN, db.password, accessKeyId, but not TOKEN_FILE or --author.
_NAME = (
    r"(?i:(?:pass(?:word|wd|phrase)?|_pwd?|_sk|salt|secrets?|token|key(?:[_-]?(?:id|base))?|credentials?"
    r"|auth|cookie|session(?:[_-]?id)?|sig(?:nature)?|dsn|_pat|\.login)\d{0,2}"
    r"|(?:_pass|password|secret|token|key)_(?!file|path|dir|name)\w{1,20})"
)
_STRING = r"""\\"[^"]*+"?|\$?'[^']*+'?|"(?:[^"\\]|\\.)*+"?"""
# One shell word or string, even if the text was cut before its closing quote.
_VALUE = rf"""(?:{_STRING}|\\.|[^\s'"\\;&|,)}}]|[,)}}](?=\w))++"""
# From a program's name to one of its arguments, also on a continued line.
_LATER = r"\b(?:\\\n|[^\n;&|]){0,300}?\s"
_PROVIDERS = (
    r"gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|whsec_|xox[a-z]-|xapp-|npm_|pypi-|hf_"
    r"|hvs\.|dop_v1_|shpat_|SG\.|ya29\.|AIza|eyJ"
)
# A command that reads a secret from its input.
_READS_SECRET = r"(?:-stdin|with-token|secret|sudo -S|passwd|env add|login)"

# What stands before the password, among the arguments of a program whose name starts with one of these.
_BEFORE_PASSWORD: Mapping[tuple[str, ...], str] = {
    ("mysql", "mariadb", "7z", "rar", "unrar"): "-p",
    ("sshpass", "login", "mongo", "twine", "security"): "-p ?",
    ("redis-cli", "valkey-cli"): r"(?:-a|(?i:auth)(?: \S+(?= [^\s;&|]))?) +",
    ("sqlcmd", "bcp", "zip", "unzip", "mosquitto_", "ssh-keygen", "ipmitool"): "-P +",
    ("ssh-keygen",): "-N +",
    ("ldap", "security"): "-w +",
    ("openssl", "nuget"): "-[kK] +",
    ("curl",): "-b +",
    ("secret", "put-parameter", "configure set"): "(?:-b|--body|--value)[= ]?",
    ("secrets set", "add_user", "change_password"): r"[^\s-]\S{0,80} +(?!-)",
    ("htpasswd",): r"-\w{0,5}b\w{0,5}(?: \S{1,200}){1,4} ",
    ("smbclient", "lftp"): r"-[uU] ?[^\s%,]{1,80}[%,]",
    ("sqlplus", "expdp", "impdp"): r"\w{1,80}/",
    ("vault", "cargo", "wandb"): "login +(?!-)",
    ("ngrok",): "(?:add-)?authtoken +",
    ("ConvertTo-SecureString",): "(?!-)",
}

# Each pattern's group is the secret. It is compiled only if the text has one of the words beside it.
# fmt: off
_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)PRIVATE KEY(?: BLOCK)?-----(.+?(?=-----END)|.+)"),
    # In addresses
    (("://",), r"://[^\s/:@'\"]{0,200}:(?!\d{1,5}/)([^\s'\"]{1,500})@"),
    (("://",), r"://([\w-]{20,200})@"),
    (("code=",), r"[?&]code=([^\s&'\"]+)"),
    (("hooks", "/bot"), r"(?:hooks\.slack\.com/services/|/api/webhooks/|/bot\d{5,12}:)([\w/-]+)"),
    # In headers
    (("authorization", "cookie"),
     r"(?i)(?:authorization|cookie)\\?[\"']?: *\\?[\"']?(?:bearer |basic |token )?([^\n'\"]+)"),
    (("bearer",), r"(?i)\bbearer +([\w.~+/=-]{6,})"),
    # After a telling name
    (_SECRET_WORDS, rf"(?m)^[\w .-]{{0,80}}?{_NAME}: +([^\s'\"].*)"),
    (_SECRET_WORDS, rf"{_NAME}\\?[\"']?\]?(?: *+(?:=>|:=|:(?!:)) *+| ++= ++|=(?!= ))(?!//)({_VALUE})"),
    (_SECRET_WORDS, rf"{_NAME}(?:[\"']?\s+value: +|>(?=[^<\n]{{1,500}}</))([^<\n]+)"),
    (_SECRET_WORDS, rf"(?<![\w-])--?[\w-]{{0,40}}?{_NAME} +(?!-)({_VALUE})"),
    ((" set", " add", "setx ", " config "),
     rf"\b(?:setx?|add|config)(?: -\S{{1,20}})* [\w./:-]{{0,80}}?{_NAME} +(?!-)({_VALUE})"),
    (("password", "identified"), rf"(?i)\b(?:password|identified(?: with \w+)? by) +({_STRING})"),
    (("password",), r"\blogin \S{1,200}\s+password ([^\s'\"]+)"),
    (("auth=",), rf"auth=\w{{0,20}}\([^,()]{{1,200}}, *({_STRING})"),
    # Where a program takes it
    (("curl", "http"),
     rf"\b(?:curl|https?){_LATER}(?:-\w{{0,5}}u|-a|--(?:proxy-)?user)[ =]?(?=[^\s:]{{0,200}}:)({_VALUE})"),
    *(
        (tuple(map(str.lower, programs)),
         rf"\b(?:{'|'.join(programs)})[\w-]{{0,10}}{_LATER}{before}({_VALUE})")
        for programs, before in _BEFORE_PASSWORD.items()
    ),
    (("secret",), rf"(?:--from-literal[= ][^\s=]{{1,200}}=|--secret-string[= ])({_VALUE})"),
    (("kv put", "vault write", "secrets set"),
     rf"\b(?:kv put|vault write|secrets set){_LATER}[\w.-]{{1,80}}=({_VALUE}(?: +{_VALUE})*+)"),
    (("<<<",), rf"{_READS_SECRET}[^\n;&|<]{{0,200}}<<< *({_VALUE})"),
    (("stdin", "with-token", "secret", "sudo -s", "passwd", "env add", "login"),
     rf"\b(?:echo|printf)(?: -[ne]+| ['\"]?%s(?:\\n)?['\"]?)? +({_VALUE}) *"
     rf"\|[^\n;&|]{{0,200}}?{_READS_SECRET}"),
)
# fmt: on
_TOKEN = rf"(?<![\w-])(?:(?:{_PROVIDERS})[\w.-]{{16,}}|A[KS]IA[A-Z0-9]{{16}}\b)"
_SHORTEST_TOKEN = 19
# A variable's name gives nothing away.
_VARIABLE = r'"?\$\{?[A-Z_]\w*\}?"?'


def mask(text: str) -> str:
    """`text` without the values that are named, placed or shaped like secrets."""
    pieces, position = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    text = "".join(pieces) + text[position:]
    if any(len(word) >= _SHORTEST_TOKEN for word in text.split()):
        text = re.sub(r"[A-Za-z0-9+]{32,}", _unless_ordinary, re.sub(_TOKEN, MASK, text))
    return text


def excerpt(text: str, limit: int) -> str:
    """The masked start of a text, with a mark if there was more."""
    # The margin lets a secret that straddles the cut be recognised.
    start = mask(text[: limit + 1000].encode(errors="replace").decode())
    if len(text) <= limit:
        return start
    kept = start[: min(limit, max(0, len(start) - 1000))] if len(text) > limit + 1000 else start[:limit]
    return f"{kept} [cut: {len(text):,} characters in all]"


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where the secrets are. Each pattern sees the whole text, since one's secret may be another's clue."""
    lowered = text.lower()
    for words, pattern in _PATTERNS:
        if any(word in lowered for word in words):
            for match in re.finditer(pattern, text):
                if not re.fullmatch(_VARIABLE, match[1]):
                    yield match.span(1)


def _unless_ordinary(match: re.Match[str]) -> str:
    """Commit ids and long names lack either capitals or digits; random keys have both."""
    word = match[0]
    return MASK if word not in (word.lower(), word.upper()) and sum(map(str.isdigit, word)) > 1 else word
