"""`init` and `uninstall`.

`plan` works out every file's new text without writing any, and `files` then writes them.
"""
