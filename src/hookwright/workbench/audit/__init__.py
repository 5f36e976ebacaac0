"""What a stranger's repository would make the agent run.

`inventory` lists it. `risks` has the rules, which draw on `approvals`, `overrides` and `packages`.
"""
