"""Passes, the plan that orders them, and the runner that follows it."""
