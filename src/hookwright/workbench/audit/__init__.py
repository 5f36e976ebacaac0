"""What a stranger's repository would make the agent run: `inventory` lists it, and `risks` judges it."""
