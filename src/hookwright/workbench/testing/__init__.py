"""Tests for hooks in any language. `hookwright test` and the pytest fixture both use `bench.Bench`."""
