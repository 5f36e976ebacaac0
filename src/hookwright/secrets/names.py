"""Which variables and fields hold secrets, going by their names.

`is_secret_name` is strict, since a match can stop a call. `NAME_PATTERN` is wider: it finds
names in free text that is about to be stored, where hiding too much costs little.
"""

import re
from functools import lru_cache

_SECRET_WORDS = tuple(
    "SECRET TOKEN PASSWORD PASSWD PASSPHRASE CREDENTIAL APIKEY API_KEY ACCESSKEY PRIVATE_KEY MNEMONIC".split()
)
_SECRET_NAME_ENDINGS = tuple(
    """
    _KEY _PASS _PWD _PW _PAT _DSN _AUTH _SALT _PEPPER _JWT _AUTHORIZATION _KEY_DATA PRIVATEKEY
    DATABASE_URL DB_URL REDIS_URL DB_URI DATABASE_URI
    """.split()
)
# These say something about a secret, or name a key of another kind.
_HARMLESS_NAME_ENDINGS = tuple(
    """
    _FILE _PATH _DIR _NAME _ID TOKENS _LIMIT _COUNT _TTL _ARN IZER _TYPE _ALGORITHM _HEADER _ENDPOINT _HOST
    _REGION _LENGTH _EXPIRY _EXPIRATION _EXPIRES _EXPIRES_IN _AT _LIFETIME _ISSUER _AUDIENCE _PREFIX _STORE
    _BACKEND _PROVIDER _HELPER _METHOD _MODE _SOURCE _PROCESS _USER _USERNAME _EMAIL _VERSION _DATE
    _HASHER _HASHERS _ENCODER _SCHEME _STRATEGY _POLICY _DRIVER _CIPHER _ALGO _FORMAT
    CACHE_KEY SORT_KEY PARTITION_KEY OBJECT_KEY ISSUE_KEY IDEMPOTENCY_KEY PROJECT_KEY ROUTING_KEY SITE_KEY
    """.split()
)
# The name ends in the secret itself, so it is not only about one, as PASSWORD_POLICY is, or any old key.
_CERTAIN_NAME = (
    r"(?:SECRETS?|TOKEN|PASS(?:WORD|WD|PHRASE)|CREDENTIALS?|MNEMONIC|_(?:PWD?|PAT|SALT|PEPPER)"
    r"|(?:(?<!PROXY)_|DB|SQL|MAIL|SMTP|SSH|ADMIN)PASS|(?:BASIC|HTTP|PROXY)_AUTH"
    r"|(?:API|APP|SECRET|PRIVATE|ACCESS|AUTH|MASTER|ADMIN|ENCRYPTION|SIGNING|JWT|LICENSE)_?KEY)"
    r"(?:_?\d+|_(?:PROD|PRODUCTION|LIVE|STAGING|DEV|TEST|LOCAL|OLD|NEW|BACKUP))*\Z"
)
# What these hold may look random, but only identifies something.
_IDENTIFIER_WORDS = frozenset(
    """
    ID IDS UUID GUID SHA COMMIT REVISION DIGEST CHECKSUM FINGERPRINT VERSION ADDRESS ARN HOST HOSTNAME DOMAIN
    NAME BUCKET REF IMAGE MODEL PRICE PRODUCT TENANT PUBLIC PUBLISHABLE SITE CERT CERTIFICATE PATH FILE DIR
    MINT REGEX PATTERN
    """.split()
)
_LOGINS = frozenset(
    """
    ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
    GITHUB_TOKEN GH_TOKEN NPM_TOKEN OPENAI_API_KEY
    """.split()
)

# Text without one of these has no match for the pattern below.
NAME_HINTS = (
    "pass", "pw", "secret", "token", "key", "cred", "auth", "cookie", "session", "sig", "dsn", "pat", "salt",
    "_sk", ".login", "jwt", "bearer", "mnemonic", "phrase", "pepper", "hmac", "psk", "otp", "pin", "appid",
)  # fmt: skip


# A name that ends like a secret's: API_TOKEN, db.password, accessKeyId, but not TOKEN_FILE or --author.
NAME_PATTERN = (
    r"(?:(?i:(?:pass(?:word|wd|phrase|code)?|(?<=[\w;?&\"'-])pwd(?<!oldpwd)|[_-]pw|_sk|salt|pepper|secrets?"
    r"|token|key(?:[_-]?(?:id|base|data))?|cred(?:ential)?s?|auth|cookie|session(?:[_-]?id)?|sig(?:nature)?"
    r"|dsn|\.login|jwt|bearer|mnemonic|seed[_-]?phrase|hmac|psk|appid|(?<![a-z])(?:pat|t?otp|pin))\d{0,2}"
    r"|(?:_pass|password|secret|token|key)_(?!file|path|dir|name)\w{1,20})"
    r"|(?:[Ss]ecret|[Pp]assword|[Tt]oken)(?:Value|String|Text|Hash))"
)


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    """Whether a variable or field of this name holds a secret."""
    name = _in_capitals(name)
    if _is_public(name):
        return False
    if name.endswith(_HARMLESS_NAME_ENDINGS):
        return name.endswith(("ACCESS_KEY_ID", "SECRET_ID"))
    return name.endswith(_SECRET_NAME_ENDINGS) or any(word in name for word in _SECRET_WORDS)


@lru_cache(maxsize=1024)
def is_certain_name(name: str) -> bool:
    """Whether a variable of this name holds a secret even if its value reads like a word."""
    name = _in_capitals(f"_{name}")
    return not _is_public(name) and re.search(_CERTAIN_NAME, name) is not None


def is_identifier_name(name: str) -> bool:
    """Whether a variable of this name holds something like a client's id or a commit."""
    return not _IDENTIFIER_WORDS.isdisjoint(_in_capitals(name).split("_"))


def is_login_variable(name: str) -> bool:
    """Whether the variable holds a person's own login, as opposed to a token made for one hook."""
    return name in _LOGINS


def _is_public(name: str) -> bool:
    return bool(re.search(r"PUBLIC(?!AT)|PUBLISHABLE", name)) or name == "GOOGLE_APPLICATION_CREDENTIALS"


def _in_capitals(name: str) -> str:
    """`apiKey`, `api-key` and `api.key` as `API_KEY`."""
    if not name.isupper():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).upper()
    return name.replace("-", "_").replace(".", "_")
