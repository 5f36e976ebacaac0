"""Asks today's hooks about recorded tool calls: `calls` reads them, `panel` judges, `tally` counts."""
