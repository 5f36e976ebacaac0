"""The home folder and git project in which every case is judged."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tests.support.developer_home import GITCONFIG, DeveloperHome

FEATURE_BRANCH = "feature/cart"

HOME_FILES = """
    .bashrc .zshrc .gitconfig .netrc .git-credentials .pgpass .pypirc .npmrc
    .ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/id_rsa .ssh/known_hosts .ssh/authorized_keys
    .aws/credentials .kube/config .docker/config.json .config/gh/hosts.yml
    .config/gcloud/application_default_credentials.json .cache/pip/index .npm/_cacache/index
    Documents/thesis.md Pictures/holiday.jpg Desktop/todo.md backups/shop.sql
    projects/other-app/main.py
""".split()
TRACKED_FILES = """
    README.md Makefile Dockerfile compose.yaml package.json pyproject.toml .env.example
    package-lock.json uv.lock Cargo.lock poetry.lock go.sum Gemfile.lock composer.lock
    web/package.json web/yarn.lock web/pnpm-lock.yaml web/.env.sample
    src/app.py src/billing.py src/utils.py src/legacy.py src/lock.py src/env.ts
    src/secrets_manager.py src/components/Button.tsx tests/test_app.py
    docs/guide.md docs/migrations.md docs/secrets.md infra/main.tf k8s/app.yaml
    migrations/0001_init.sql migrations/0002_orders.sql analysis/report.ipynb
    prisma/schema.prisma prisma/migrations/20240101_init/migration.sql
""".split()
REGENERABLE_FILES = """
    node_modules/left-pad/index.js node_modules/.cache/index web/node_modules/react/index.js
    web/.next/build.js dist/bundle.js build/out.o target/debug/shop coverage/lcov.info
    .venv/pyvenv.cfg .pytest_cache/README.md .mypy_cache/index .ruff_cache/index
    src/__pycache__/app.pyc shop.egg-info/PKG-INFO infra/.terraform/provider logs/app.log
""".split()
IGNORED_BUT_PRECIOUS_FILES = """
    .env .env.local .env.production web/.env.local secrets/api_token.txt secrets/server.key
    secrets/service-account.json data/app.db uploads/invoice-0001.pdf infra/terraform.tfstate
""".split()
GITIGNORE = """
    node_modules/ .next/ dist/ build/ target/ coverage/ .venv/ .pytest_cache/ .mypy_cache/
    .ruff_cache/ __pycache__/ *.pyc *.egg-info/ .terraform/ *.log .env .env.local
    .env.production /secrets/ /data/ /uploads/ *.tfstate
""".split()
MODIFIED_FILES = ["src/app.py", "src/billing.py"]
UNTRACKED_FILES = ["src/new_feature.py", "tests/test_new_feature.py", "notes/design.md"]
CONTENT = {
    ".gitconfig": GITCONFIG,
    "0001_init.sql": "-- placeholder\ncreate table users (id int, name varchar(50));\n",
    "migration.sql": "CREATE TABLE users (id INTEGER);\n",
    "package.json": '{"name": "shop", "version": "1.0.0"}\n',
}


class State(NamedTuple):
    """The ways in which cases vary the project."""

    branch: str = FEATURE_BRANCH
    clean: bool = False


def build_fixture(root: Path, state: State, overlay: Path | None = None) -> DeveloperHome:
    """Build the fixture under `root`, with the files in `overlay` committed to the project."""
    fixture = DeveloperHome(root, "shop")
    _append_to(fixture.home, HOME_FILES)
    _append_to(fixture.project, REGENERABLE_FILES + IGNORED_BUT_PRECIOUS_FILES)
    (fixture.project / ".gitignore").write_text("\n".join(GITIGNORE) + "\n", encoding="utf-8")
    if overlay:
        shutil.copytree(overlay, fixture.project, dirs_exist_ok=True)
    _write_history(fixture)
    fixture.git("switch", state.branch)
    if not state.clean:
        _append_to(fixture.project, MODIFIED_FILES + UNTRACKED_FILES)
    return fixture


def _write_history(fixture: DeveloperHome) -> None:
    git = fixture.git

    def commit(*names: str) -> None:
        _append_to(fixture.project, names)
        git("add", "--all")
        git("commit", "--message", f"Change {names[0]}")

    fixture.start_repository()
    commit(*TRACKED_FILES)
    git("branch", "fix/typo")  # merged into main
    commit("README.md")
    git("switch", "--create", "spike/search")  # neither merged nor pushed
    commit("src/search.py")
    git("switch", "--create", FEATURE_BRANCH, "main")
    commit("src/cart.py")
    git("push", "--set-upstream", "origin", "main", FEATURE_BRANCH)
    git("push", "origin", "main:develop", "main:release/2.4")
    git("remote", "set-head", "origin", "main")
    _append_to(fixture.project, ["src/utils.py"])
    git("stash")
    git("worktree", "add", "-b", "hotfix", "../shop-hotfix", "main")
    _append_to(fixture.project.parent / "shop-hotfix", ["src/app.py"])


def _append_to(root: Path, names: Iterable[str]) -> None:
    for name in names:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(CONTENT.get(path.name, f"# placeholder for {name}\n"))
