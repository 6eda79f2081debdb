"""Lets a notebook show the core's objects, through a renderer that the core does not import."""


def mime_bundle(shown: object, include: object = None, exclude: object = None) -> object:
    """What IPython asks of `_repr_mimebundle_`."""
    from importlib.metadata import entry_points

    renderers = entry_points(group="nm.display", name="notebook")
    return next((renderer.load()(shown) for renderer in renderers), None)
