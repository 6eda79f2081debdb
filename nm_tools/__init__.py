"""The tools around the compiler. Each is a thin layer over its public functions."""


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext nm_tools` calls, to add the `%%nm` magic."""
    from nm_tools.notebook.magic import register

    register(shell)
