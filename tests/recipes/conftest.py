import pytest

from tests.support.agent import install_node_tools, write_all

MONOREPO = {
    ".gitignore": "node_modules\ndist/\n.claude/worktrees/\n",
    ".prettierignore": "web/legacy/\n",
    "README.md": "# Shop\n",
    "web/package.json": '{"scripts": {"test": "vitest"}, "devDependencies": {"prettier": "3"}}',
    "web/.prettierrc": '{"semi": false, "singleQuote": true}',
    "web/src/cart.ts": "export const total = (a: number, b: number) => a + b\n",
    "web/src/cart.test.ts": (
        "import { expect, test } from 'vitest'\nimport { total } from './cart'\n\n"
        "test('adds up', () => expect(total(1, 2)).toBe(3))\n"
    ),
    "api/pyproject.toml": '[tool.ruff]\nexclude = ["old"]\n\n[tool.ruff.format]\nquote-style = "single"\n',
    "api/app.py": "def add(a, b):\n    return a + b\n",
    "api/tests/test_app.py": "from app import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
    "svc/go.mod": "module example.invalid/svc\n\ngo 1.19\n",
    "svc/a.go": "package svc\n\nfunc Add(a, b int) int { return a + b }\n",
    "svc/a_test.go": (
        'package svc\n\nimport "testing"\n\n'
        'func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n'
    ),
}


@pytest.fixture
def monorepo(sandbox):
    """A repository with TypeScript, Python and Go packages, under a name that breaks shell one-liners."""
    root = write_all(sandbox.base / "Zoë's shop", MONOREPO)
    install_node_tools(root)
    sandbox.commit_all(cwd=root)
    return root


@pytest.fixture
def worktree(sandbox, monorepo):
    """Where Claude Code puts a worktree: in an ignored folder, with nothing installed."""
    path = monorepo / ".claude" / "worktrees" / "new feature"
    sandbox.git("worktree", "add", "-q", "-b", "feature", path, cwd=monorepo)
    return path
