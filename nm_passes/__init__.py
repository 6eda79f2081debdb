"""The built-in passes. They join the compiler through the same hooks as any plugin."""
