- id: hookwright-check
  name: hookwright check
  description: Find why a coding agent's hook will not work.
  entry: hookwright check --project-only
  language: python
  # A hook's script can be anywhere, and deleting it is a fault too.
  always_run: true
  pass_filenames: false
