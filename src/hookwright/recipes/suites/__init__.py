"""Finding, running and reading a project's tests, for `stop-tests` and `related-tests`."""
