"""The resident server, which spares each call the start of Python.

`control` starts and stops it, `loop` is its life, and `slots` is its side of launcher.sh.
"""
