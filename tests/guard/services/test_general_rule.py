import importlib

import pytest

from hookwright.guard.services import RULES, containers, disks, frameworks, platforms, stores, terraform
from tests.guard.services.support import decision
from tests.support.judging import table


@table(r"""
    ask  acmectl cluster delete main
    ask  acmectl --region eu delete database shop
    ask  acmectl --no-color destroy
    ask  acmectl db:reset
    ask  acmectl seed --drop-tables
    ask  aws-nuke -c nuke.yaml
    ask  ./scripts/reset-db.sh
    ask  bash scripts/db.sh reset
    ask  python scripts/drop_all_tables.py
    pass acmectl cluster delete main --dry-run
    pass acmectl help destroy
    pass acmectl cluster list
    pass acmectl search destroy
    pass acmectl cache purge
    pass acmectl plugin remove postgres
    pass acmectl note delete 3
    pass acmectl db reset --env test
    pass acmectl seed --no-drop-tables
    pass acmectl --filter destroy
    pass acmectl notify 'destroy the cluster'
    pass acmectl docs/destroy.md
    pass bash -n scripts/reset-db.sh
    pass ./scripts/reset-test-db.sh
    pass python clean_data.py
    pass python remove_old_service.py
    pass pytest -k teardown
    pass pip uninstall destroy
    pass pm2 delete app
    pass conda env remove -n app
""")
def test_unlisted_programs_are_judged_by_their_words(shop, expected, line):
    assert decision(shop, line) == expected


@table(r"""
    ask  make db-reset
    ask  make build destroy ENV=prod
    ask  pnpm --filter api db:drop
    ask  make db-reset test
    pass make db-reset ENV=test
    ask  just nuke
    ask  task infra:teardown
    deny make clean
    deny npm run reset
    pass npm run clean
    pass make down
    pass make -n destroy
    pass make clean-cache
    pass npm run test:db:reset
    pass npm run db:migrate
    pass npm install destroy
    pass yarn remove pg
""")
def test_tasks_are_judged_by_name_and_by_what_they_run(shop, expected, line):
    assert decision(shop, line) == expected


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("stores:store_tool", stores.TABLE),
        ("frameworks:framework", frameworks.TABLE),
        ("platforms:platform", platforms.TABLE),
        ("terraform:terraform", terraform.TABLE),
        ("containers:engine", containers.TABLE),
        ("disks:disk_tool", disks.ANYWHERE + disks.ON_A_DEVICE),
    ],
)
def test_every_program_in_a_table_is_routed_to_it(rule, rows):
    routed = RULES[rule].split()
    prefixes = tuple(name.removesuffix("*") for name in routed if name.endswith("*"))
    named = {name for row in rows for name in row.programs.split()}
    assert {name for name in named if name not in routed and not name.startswith(prefixes)} == set()


@pytest.mark.parametrize("rule", RULES)
def test_every_route_leads_to_a_function(rule):
    module, function = rule.split(":")
    assert callable(getattr(importlib.import_module(f"hookwright.guard.services.{module}"), function))
