"""Write hooks in Python."""
