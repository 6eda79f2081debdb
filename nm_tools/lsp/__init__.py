"""The language server.

What needs only the syntax tree is answered in this process, so it never waits for a proof. The
modules in `compiling` run in the worker's child.
"""
