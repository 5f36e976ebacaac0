"""Judges a tool call by what it would lose.

`reduce` turns a call into `effects`, by the rules in `programs`, `services` and `tools`. `touches`
works out the files that those effects reach. `destruction` weighs them for the guard, asking `losses`
and `session`, and `protection` weighs them for protect. `judge` puts these together.
"""
