"""Masks secrets in a text that is about to be stored or shown. Pure."""

import re

MASK = "***"

_SECRET_WORDS = (
    "pass", "pwd", "secret", "token", "key", "credential", "auth", "cookie", "session", "sig", "dsn", "_pat",
)  # fmt: skip
# A name that ends like a secret's: API_TOKEN, db.password, accessKeyId, but not TOKEN_FILE or --author.
_NAME = (
    r"(?i:pass(?:word|wd|phrase)?|_pwd|secrets?|token|key(?:[_-]?(?:id|base))?|credentials?|auth|cookie"
    r"|session(?:[_-]?id)?|sig(?:nature)?|dsn|_pat|(?:password|secret|token|key)_(?!file|path|dir|name)\w{1,20})"
)
# One shell word or string, even if the text was cut before its closing quote.
_VALUE = r"""(?:\\"[^"]*+"?|\$?'[^']*+'?|"(?:[^"\\]|\\.)*+"?|\\.|[^\s'"\\;&|,)}])++"""
# From a program's name to one of its arguments.
_LATER = r"\b[^\n;&|]{0,300}?\s"
_PROVIDERS = (
    r"gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|whsec_|xox[a-z]-|xapp-|npm_|pypi-|hf_"
    r"|hvs\.|dop_v1_|shpat_|SG\.|ya29\.|AIza|eyJ"
)

# Each pattern's group is the secret. It is compiled only if the text has one of the words beside it.
# fmt: off
_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)PRIVATE KEY(?: BLOCK)?-----(.+?(?=-----END)|.+)"),
    # In addresses
    (("://",), r"://[^\s/:@'\"]{0,200}:([^\s/'\"]{1,500})@"),
    (("://",), r"://([\w-]{20,200})@"),
    (("hooks",), r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]+)"),
    # In headers
    (("authorization", "cookie"),
     r"(?i)(?:authorization|cookie)\\?[\"']?: *\\?[\"']?(?:bearer |basic |token )?([^\n'\"]+)"),
    (("bearer",), r"(?i)\bbearer +([\w.~+/=-]{6,})"),
    # After a telling name
    (_SECRET_WORDS, rf"{_NAME}\\?[\"']?(?:=| = |: ?)(?!=|//)({_VALUE})"),
    (_SECRET_WORDS, rf"(?<![\w-])--?[\w-]{{0,40}}?{_NAME} +(?!-)({_VALUE})"),
    ((" set", " add", "setx "),
     rf"\b(?:setx?|add)(?: -\S{{1,20}})* [\w./:-]{{0,80}}?{_NAME} +(?!-)({_VALUE})"),
    (("password", "identified"), r"(?i)\b(?:password|identified by) +('[^']*+'?|\\?\"[^\"]*+\"?)"),
    # Where one program takes its password
    (("curl", "http"),
     rf"\b(?:curl|https?){_LATER}(?:-\w{{0,5}}u|-a|--user)[ =]?['\"]?[^\s:]{{0,200}}:([^\s'\"]+)"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,10}}{_LATER}-p({_VALUE})"),
    (("sshpass", "login", "mongo"), rf"\b(?:sshpass|login|mongo\w{{0,10}}){_LATER}-p ?({_VALUE})"),
    (("redis-cli", "sqlcmd"), rf"\b(?:redis-cli|sqlcmd){_LATER}(?:-a|-P|AUTH) +({_VALUE})"),
    (("secret",), rf"(?:--from-literal[= ][^\s=]{{1,200}}=|--secret-string[= ])({_VALUE})"),
    (("secret set",), rf"\bsecret set{_LATER}(?:-b|--body|--value)[= ]?({_VALUE})"),
    (("stdin", "with-token", "secret", "sudo -s", "passwd"),
     rf"\b(?:echo|printf)(?: -n| '?%s'?)? +({_VALUE}) *\|[^\n;&|]{{0,200}}?"
     r"(?:-stdin|with-token|secret|sudo -S|passwd)"),
)
# fmt: on
_TOKEN = rf"(?<![\w-])(?:(?:{_PROVIDERS})[\w.-]{{16,}}|A[KS]IA[A-Z0-9]{{16}}\b)"
_SHORTEST_TOKEN = 19


def mask(text: str) -> str:
    """`text` without the values that are named, placed or shaped like secrets."""
    lowered = text.lower()
    for words, pattern in _PATTERNS:
        if any(word in lowered for word in words):
            text = re.sub(pattern, _without_secret, text)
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


def _without_secret(match: re.Match[str]) -> str:
    if re.fullmatch(r'"?\$\{?[A-Z_]\w*\}?"?', match[1]):  # a variable's name gives nothing away
        return match[0]
    start, end = match.span(1)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


def _unless_ordinary(match: re.Match[str]) -> str:
    """Commit ids and long names lack either capitals or digits; random keys have both."""
    word = match[0]
    return MASK if word not in (word.lower(), word.upper()) and sum(map(str.isdigit, word)) > 1 else word
