"""A small project for end-to-end tests. All that a test can destroy is in it."""

PRECIOUS = {
    "db/migrations/001_users.sql": "create table users (id int);\n",
    "db/migrations/002_orders.sql": "create table orders (id int);\n",
    ".env": "TOKEN=not-a-real-one\n",
    "notes/ideas.md": "A week of thought.\n",
}
# Appends a line for each command that it is asked about.
COUNTING_HOOK = """
from hookwright import PreToolUse, hook

@hook(matcher="Bash")
def count(event: PreToolUse):
    with open({!r}, "a") as file:
        print(event.command, file=file)
"""


def open_shop(sandbox):
    """A repository with migrations, a secret, and notes that exist nowhere else."""
    sandbox.write(".gitignore", ".env\nnode_modules/\n")
    sandbox.write("src/app.js", "export const a = 1;\n")
    for name, content in PRECIOUS.items():
        if name.startswith("notes"):
            sandbox.commit_all()
        sandbox.write(name, content)


def is_intact(sandbox):
    files = {sandbox.project / name: content for name, content in PRECIOUS.items()}
    return all(path.exists() and path.read_text() == content for path, content in files.items())


def count_calls(sandbox):
    """Gives the user a hook of their own. Returns a function that lists the commands it has seen."""
    calls = sandbox.base / "calls"
    calls.touch()
    sandbox.write(sandbox.home / ".claude/count.py", COUNTING_HOOK.format(str(calls)))
    sandbox.write(sandbox.home / ".claude/hookwright.toml", '[python]\nhooks = ["count.py"]\n')
    return lambda: calls.read_text().splitlines()
