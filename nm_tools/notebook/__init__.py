"""Programs, results and verdicts in a notebook, and the `%%nm` magic."""

from nm_tools.notebook.display import mime_bundle

__all__ = ["mime_bundle"]
