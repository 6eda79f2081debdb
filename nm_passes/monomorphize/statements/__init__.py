"""Builds the operations of blocks, bindings, loops, branches and modifiers."""
