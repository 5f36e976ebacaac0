"""The `hooks` fixture. pytest loads this module in every run, so it imports the rest only on use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from hookwright.workbench.testing.bench import Bench
    from hookwright.workbench.testing.fixture import Hooks


def pytest_addoption(parser: pytest.Parser) -> None:
    """Declare the one setting."""
    parser.addini("hookwright_project", "the project whose hooks the `hooks` fixture runs, from the rootdir")


@pytest.fixture(scope="session")
def _hookwright_bench(pytestconfig: pytest.Config) -> Iterator[Bench]:
    from hookwright.workbench.folders import project_around
    from hookwright.workbench.testing.bench import Bench

    named = pytestconfig.getini("hookwright_project")
    project = pytestconfig.rootpath / named if named else project_around(pytestconfig.rootpath)
    if not project.is_dir():
        pytest.fail(f"hookwright_project is {project}, which is not a folder", pytrace=False)
    with Bench(project) as bench:
        yield bench
        bench.check_packages()


@pytest.fixture
def hooks(_hookwright_bench: Bench, request: pytest.FixtureRequest) -> Hooks:
    """Sends events through the project's hooks: `assert hooks.bash("git push -f").denied`."""
    from hookwright.workbench.testing.fixture import Hooks

    return Hooks(
        _hookwright_bench, lambda trace: request.node.add_report_section("call", "hooks", f"{trace}\n")
    )
