import pytest

from tests.support.sandbox import Sandbox


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A project with a database file, SQL scripts and tasks. Judging changes nothing, so it is shared."""
    box = Sandbox(tmp_path_factory.mktemp("services").resolve()).create()
    box.write("data/app.db", "rows")
    box.write("uploads/invoice.pdf", "bytes")
    box.write("wipe.sql", "\ufeff-- start over\r\nDROP TABLE orders;\r\n")
    box.write("report.sql", "SELECT 'DROP TABLE orders';\n")
    box.write("wipe.js", "db.orders.drop()\n")
    box.write("Makefile", "clean:\n\t@docker compose down -v\n\ndown:\n\tdocker compose down\n")
    box.write("package.json", {"scripts": {"reset": "prisma migrate reset", "clean": "rm -rf dist"}})
    return box
