"""Interpreters, compilers, package managers, task runners and other tools of the trade."""

from functools import partial

from hookwright.catalog.records import AFTER_DASHES, ALL, PLAIN, Program, Wrapper, database, infra, migration

_DROPS = "drop the database's tables and all their rows"
_PURGES = "delete the package's data along with it"
_EVAL = "-e --eval -p --print"
_NODE = "-r --require --import --loader --input-type"
# `pnpm prisma` runs a program, but `pnpm rm` is pnpm's own.
_PACKAGE_VERBS = """
    add approve-builds audit bin build cache check ci clean config create dedupe deploy dev doctor env fetch
    format global help i import info init install licenses link lint list ln login logout ls npm outdated
    pack patch plugin preview prune publish rebuild remove rm root run serve set setup start store t test
    typecheck un uninstall unlink up update upgrade version view why workspace workspaces
"""
_RUN = Wrapper(sub={"run": PLAIN})
_EXEC = Wrapper(sub={"exec": PLAIN})
_NPX = Wrapper(
    "-p --package -w --workspace --registry --prefix --loglevel", script="-c --call", traits="package"
)
_CREATE = Wrapper("-w --workspace", traits="package creates")
_NPM = Wrapper(sub={"exec": _NPX, "x": _NPX, "create": _CREATE, "init": _CREATE})
_PNPM_VERBS = {"exec": PLAIN, "dlx": Wrapper("--package", traits="package"), "create": _CREATE}
_PNPM = Wrapper(chdir="-C --dir", own=_PACKAGE_VERBS, traits="guess", sub=_PNPM_VERBS)
_WORKSPACE = Wrapper(skip=1, own=_PACKAGE_VERBS, traits="guess")
_YARN_VERBS = {"exec": PLAIN, "dlx": _NPX, "create": _CREATE, "workspace": _WORKSPACE}
_YARN = Wrapper(chdir="--cwd", own=_PACKAGE_VERBS, traits="guess", sub=_YARN_VERBS)
_BUN = Wrapper(chdir="--cwd", sub={"x": _NPX, "create": _CREATE})
_UV_VALUED = """
    -p --python -w --with --with-editable --with-requirements --from --project --package --extra --group
    --only-group --no-group --env-file --index --index-url --default-index --extra-index-url --config-file
    --prompt --cache-dir
"""
_PIP_VALUED = """
    -r --requirement -c --constraint -e --editable -t --target --prefix --python --cache-dir -i --index-url
    --extra-index-url -f --find-links
"""
_CONFIG_SET = ["^config set"]
_UVX = Wrapper(chdir="--directory", traits="package")
_UV = Wrapper(chdir="--directory", sub={"run": _UVX, "tool": Wrapper(sub={"run": _UVX})})
_PIPX = Wrapper(sub={"run": Wrapper("--spec --python")})
_CONDA = Wrapper(sub={"run": Wrapper("-n --name -p --prefix -r --root-prefix", chdir="--cwd")})
_NIX = Wrapper(sub=dict.fromkeys(("develop", "shell"), Wrapper(skip=ALL, starts="-c --command")))
_PYTHON = Wrapper(starts="-m", inert="-c", sub={})

_local = partial(Program, roles="local")
_tasks = partial(Program, roles="task-runner local")
_interpreter = partial(Program, roles="interpreter literal")

PROGRAMS = [
    # Python
    _interpreter("python py python2* python3*", code="-c", valued="-W -X", wraps=_PYTHON),
    _interpreter("pypy pypy3 ipython", code="-c", valued="-W -X"),
    _local("pip pip3", subcommands={"install": _PIP_VALUED}, installs=["install"], persists=_CONFIG_SET),
    _local(
        "pipx",
        subcommands={"install": "--python --index-url"},
        wraps=_PIPX,
        runs_package=["run"],
        installs=["install"],
    ),
    _local(
        "uv",
        valued=_UV_VALUED,
        subcommands={"pip": _PIP_VALUED},
        wraps=_UV,
        clears=("venv --clear", ""),
        runs_package=["tool run"],
        installs=["pip install", "tool install"],
    ),
    Program("uvx", valued=_UV_VALUED, wraps=_UVX, runs_package=[""]),
    Program("venv virtualenv", roles="literal", valued="-p --python --prompt", clears=("--clear", "")),
    _local("poetry", wraps=Wrapper("-P --project", chdir="-C --directory", sub={"run": PLAIN})),
    Program("pixi", wraps=Wrapper(sub={"run": Wrapper("-e --environment --manifest-path")})),
    _local("pipenv pdm hatch", wraps=_RUN),
    Program("rye devbox", wraps=_RUN),
    _local("conda mamba micromamba", wraps=_CONDA),
    Program("pytest", roles="literal", clears=("", "--basetemp")),
    # JavaScript
    _interpreter("node nodejs tsx ts-node deno", code=_EVAL, valued=_NODE),
    Program(
        "bun",
        roles="interpreter literal task-runner",
        runs_package=["x"],
        installs=["add"],
        code=_EVAL,
        valued=_NODE,
        wraps=_BUN,
    ),
    Program("npx pnpx bunx", wraps=_NPX, runs_package=[""]),
    _tasks(
        "npm",
        infra("^unpublish", "withdraw a version, which can never be published again", "ask"),
        valued="-w --workspace --prefix --loglevel --registry",
        wraps=_NPM,
        runs_package=["exec"],
        installs=["install", "i"],
        persists=_CONFIG_SET,
        prints_setting="get",
    ),
    _tasks(
        "pnpm",
        valued="-F --filter",
        wraps=_PNPM,
        runs_package=["dlx"],
        installs=["add"],
        persists=_CONFIG_SET,
    ),
    _tasks("yarn", wraps=_YARN, runs_package=["dlx"], installs=["add"], persists=_CONFIG_SET),
    Program("create-vite create-vite-extra create-vue", roles="literal", valued="-t --template"),
    Program("vite", clears=("--emptyOutDir", "--outDir")),
    # Other languages
    _interpreter("ruby", code="-e", valued="-I -r"),
    _interpreter("perl", code="-e -E", valued="-I -M"),
    _interpreter("php", code="-r"),
    _interpreter("lua Rscript R julia elixir", code=_EVAL),
    Program("cc c++ gcc g++ clang clang++ gfortran nvcc rustc swiftc", roles="literal"),
    Program("cmake", roles="literal"),
    _local(
        "go",
        valued="-C -tags -ldflags -gcflags -mod -modfile -exec -p",
        runs_package=["run"],
        installs=["install"],
    ),
    _local(
        "cargo",
        migration("database|db drop|reset", _DROPS),
        subcommands={"install": "--path --version"},
        installs=["install"],
        clears=("clean", "--target-dir"),
    ),
    _local("bundle pyenv asdf", wraps=_EXEC),
    Program("rbenv", wraps=_EXEC),
    _tasks("composer", wraps=_EXEC),
    Program("hugo", clears=("--cleanDestinationDir", "-d --destination")),
    Program("mkdocs jekyll", clears=("build", "-d --site-dir --destination")),
    # Any language
    _tasks("make gmake", valued="-C --directory -f --file --makefile"),
    _tasks("just task poe invoke inv nx turbo"),
    _tasks("mise", wraps=Wrapper(sub={"exec": AFTER_DASHES, "x": AFTER_DASHES})),
    _local("nix", wraps=_NIX),
    Program("nix-shell", wraps=Wrapper(skip=ALL, script="--run --command")),
    Program("jest vitest mocha ruff mypy eslint prettier tsc shellcheck", roles="literal"),
    _local("unittest tox nox playwright cypress rspec phpunit pest ctest bats black"),
    _local("gem", installs=["install"]),
    _local("rustup nvm fnm nix-env dnf yum zypper apk pacman port"),
    _local(
        "apt apt-get", database("purge postgresql*|mysql-server*|mariadb-server*|mongodb*", _PURGES, "ask")
    ),
    _local("brew", database("--zap", _PURGES, "ask")),
    _local("snap flatpak winget choco scoop xdg-open pm2 supervisorctl"),
    _local("systemctl", persists=["enable"]),
    _local("launchctl", persists=["^load|bootstrap"]),
    _local("ip iptables ip6tables nft ufw ollama llm"),
    _local(
        "claude",
        valued="-s --scope",
        persists=["^config set|add -g|--global", "^mcp add* -s|--scope=user", "^plugin install"],
    ),
    Program("hookwright", roles="literal"),
]
