"""Check, audit, test and replay anyone's hooks."""
