"""A module per feature. Each has `measure(box)`, which yields `Row`s."""
