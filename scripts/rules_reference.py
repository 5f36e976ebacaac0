"""Writes the reference of the rules of `check` and `audit`: `python scripts/rules_reference.py`."""

from pathlib import Path

from hookwright.workbench.audit.risks import AUDIT
from hookwright.workbench.check.framework import Rule, RuleSet
from hookwright.workbench.check.runner import CHECK

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "rules.md"


def _row(rule: Rule) -> str:
    advice = " ".join(rule.description.partition("\n\n")[2].split())
    if rule.repairs:
        advice += " `--fix` repairs it."
    cells = [f"`{rule.id}`", rule.severity, rule.summary, advice]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _table(rule_set: RuleSet, last_column: str) -> str:
    rows = map(_row, rule_set.rules.values())
    return "\n".join([f"| Rule | Severity | Finds | {last_column} |", "| --- | --- | --- | --- |", *rows])


def render() -> str:
    """The page's text."""
    return (
        "# Rules of check and audit\n\n"
        "<!-- Written by scripts/rules_reference.py from the rules' docstrings. -->\n\n"
        "An error or a warning makes the command exit with 1; `info` is advice, or a fault in doubt.\n\n"
        f"## `hookwright check`\n\n{_table(CHECK, 'What to do')}\n\n"
        f"## `hookwright audit`\n\n{_table(AUDIT, 'Exceptions')}\n"
    )


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
