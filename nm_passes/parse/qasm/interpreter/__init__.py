"""Runs OpenQASM's statements. What it cannot know before a measurement becomes IR."""
