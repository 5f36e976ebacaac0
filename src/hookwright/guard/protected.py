"""Which files are protected by default, and which of them are secret. Letter case never matters."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from hookwright.guard.walk import read_start

_TEMPLATE_WORDS = frozenset(
    "example examples sample template tmpl tpl dist default defaults schema j2".split()
)
_SOURCE_ENDINGS = tuple(
    """
    .py .pyi .js .mjs .cjs .jsx .ts .tsx .go .rs .rb .java .kt .cs .php .c .h .cpp .swift .ex .exs .sh .tf
    .md .mdx .rst .html .css .vue .svelte .nix .lock .pub .crt .cer .gitkeep .gitignore .keep
    """.split()
)
# These are safe to show, which is the point of them.
_ENCRYPTED_ENDINGS = (".enc", ".gpg", ".age", ".vault", ".sops.yaml", ".sops.json", ".enc.yaml", ".enc.json")
_SECRET_FOLDERS = frozenset(("secrets", ".secrets"))
_SECRET_NAMES = frozenset(
    """
    .netrc _netrc .git-credentials .pgpass .pypirc .htpasswd .vault-token .vault_pass .my.cnf .s3cfg .boto
    .dev.vars .secrets .credentials.json id_rsa id_dsa id_ecdsa id_ed25519 master.key credentials.json
    secrets.json secrets.toml service-account.json service_account.json serviceaccountkey.json kubeconfig
    application_default_credentials.json credentials.tfrc.json
    """.split()
)
_SECRET_ENDINGS = (".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".kubeconfig")
_SECRETS_AT_HOME = tuple(
    """
    .aws/credentials .aws/sso/cache/ .aws/cli/cache/ .kube/config .docker/config.json .npmrc .config/hub
    .config/gh/hosts.yml .config/glab-cli/config.yml .config/gcloud/credentials.db .terraformrc
    .config/gcloud/access_tokens.db .config/gcloud/legacy_credentials/ .azure/accesstokens.json
    .azure/msal_token_cache .cargo/credentials .gem/credentials .gnupg/private-keys-v1.d/ .gnupg/secring.gpg
    .password-store/ .config/rclone/rclone.conf .config/doctl/config.yaml .fly/config.yml .databrickscfg
    .pulumi/credentials.json .config/sops/age/keys.txt .config/git/credentials .composer/auth.json
    .config/composer/auth.json .cache/huggingface/token .kaggle/kaggle.json .codex/auth.json
    .gemini/oauth_creds.json .config/containers/auth.json
    """.split()
)
_PUBLIC_IN_SSH = ("known_hosts", "authorized_keys", "config", "allowed_signers", "readme")
# Whether one of these is secret depends on what is in it.
_DOUBTFUL_ENDINGS = tuple(
    """
    .pem .key .p8 .npmrc .yarnrc.yml .envrc .tfvars .tfstate .tfstate.backup secrets.yaml secrets.yml
    """.split()
)
_HOLDS_SECRET = (
    r"(?i)PRIVATE KEY-----|\A[\w+/=-]{24,}\s*\Z"
    r"""|(?:secret|token|password|passwd|_auth|_key)\w{0,20}["']?[ \t]*[=:][ \t]*"""
    r"""["']?(?!ENC\[)[\w+/.@!#%-]{6}"""
)
_TEST_FOLDERS = frozenset("fixtures __fixtures__ testdata".split())

_MIGRATION_FOLDERS = frozenset("migrations migration migrate db_migrations alembic drizzle flyway".split())

_SETTINGS = (
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/.claude/hookwright.toml",
    "/.claude/hookwright.local.toml",
    "/.claude/hookwright.sh",
    "/.codex/hooks.json",
    "/.codex/config.toml",
    "/.gemini/settings.json",
    "/managed-settings.json",
)
_SPECIAL_FOLDERS = {
    ".claude",
    ".codex",
    ".gemini",
    ".ssh",
    ".aws",
    "versions",
    *_SECRET_FOLDERS,
    *_MIGRATION_FOLDERS,
}

# Git itself expects people to edit or remove these.
_LOOSE_IN_GIT = tuple("info/exclude info/sparse-checkout commit_editmsg merge_msg .lock .log .sample".split())


def is_secret(path: str, names: Sequence[str], home: str) -> bool:
    """Whether a file or folder holds secrets. `names` are those in its path that mean something."""
    names = [name.lower() for name in names]
    if not names:
        return False
    name = names[-1]
    if _is_secret_at_home(path.lower(), home.lower()) or path in ("/etc/shadow", "/etc/gshadow"):
        return True
    if not _TEST_FOLDERS.isdisjoint(names):
        return False
    if name not in _SECRET_NAMES and not _TEMPLATE_WORDS.isdisjoint(re.split(r"[._-]", name)):
        return False
    if name.endswith(_ENCRYPTED_ENDINGS) or name.endswith(_SOURCE_ENDINGS):
        return False
    if name.startswith((".env.", ".env-", ".env_", "client_secret")) or name.endswith(".env"):
        return not os.path.isdir(path)  # a virtual environment may be called .env
    if name in _SECRET_NAMES or name.endswith(_SECRET_ENDINGS) or not _SECRET_FOLDERS.isdisjoint(names[:-1]):
        return not os.path.isdir(path)
    if name.endswith(_DOUBTFUL_ENDINGS):
        text = read_start(path)
        return re.search(_HOLDS_SECRET, text) is not None if text else name.endswith(".key")
    return False


def _is_secret_at_home(path: str, home: str) -> bool:
    if "/.ssh/" in path:
        name = path.rpartition("/")[2]
        return not (name.endswith(".pub") or name.startswith(_PUBLIC_IN_SSH) or "/config.d/" in path)
    if "/." not in path:
        return False
    below = re.sub(r"^(?:\$home|~|/root|(?:\w:)?/(?:home|users)/[^/]+)/", "", path.removeprefix(home + "/"))
    return below != path and below.startswith(_SECRETS_AT_HOME)


def is_special_folder(name: str) -> bool:
    """Whether tools look for protected files in a folder of just this name."""
    return name.lower() in _SPECIAL_FOLDERS


def is_secret_folder(path: str) -> bool:
    """Whether the folder is there to hold secrets."""
    homes = ("/.ssh", "/.aws", "/.kube", "/.docker", "/.azure", "/.config/gh", "/.config/gcloud")
    return path.lower().endswith((*homes, *(f"/{name}" for name in _SECRET_FOLDERS)))


def grants_access(path: str) -> bool:
    """Whether the file decides who can log in, so that it may be read but not changed."""
    return path.lower().endswith(("/.ssh/authorized_keys", "/etc/sudoers", "/etc/passwd"))


def is_inside_git(path: str) -> bool:
    """Whether `path` is one of git's own files."""
    lower = path.lower()
    return "/.git/" in lower and not lower.endswith(_LOOSE_IN_GIT)


def is_migration(names: Sequence[str]) -> bool:
    """Whether the path is a step of a database's history, as opposed to code that runs such steps."""
    names = [name.lower() for name in names]
    start = next((i for i, name in enumerate(names) if name in _MIGRATION_FOLDERS), len(names))
    below = names[start + 1 :]
    if not below or below[-1].endswith((".md", ".pyc", "__init__.py")) or "test" in below[-1].split("_"):
        return False
    numbered = any(re.match(r"(?:[vum]|version)?\d", name) for name in below)
    return numbered or "versions" in below[:-1] or below[-1].endswith(".sql")


def is_hook_setting(path: str, config_folder: str, state_folder: str) -> bool:
    """Whether the file decides which hooks run, or how."""
    if path.startswith(config_folder + "/"):
        path = "/.claude" + path[len(config_folder) :]
    lower = path.lower()
    return (
        lower.endswith(_SETTINGS)
        or "/managed-settings.d/" in lower
        or f"{path}/".startswith(state_folder + "/")
    )
