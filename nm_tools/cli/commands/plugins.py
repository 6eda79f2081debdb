import nm_core as nm
from nm_core.diagnostics.render import printable
from nm_core.options import Settings
from nm_core.plugins import first_party
from nm_core.plugins.hooks import API_VERSION
from nm_core.plugins.registry import Plugin
from nm_tools.report import Report


def plugins(settings: Settings) -> Report:
    """List the installed plugins, with what each offers or why it failed to load.

    Example: nm plugins --json
    """
    found = nm.Compiler().registry.plugins
    present = {plugin.distribution for plugin in found}
    missing = {d: first_party.install_command(d) for d in first_party.FOLDERS if d not in present}

    def show() -> None:
        lines = [line for plugin in found for line in _lines(plugin)]
        lines += [f"{name} is not installed: {command}" for name, command in missing.items()]
        print(*map(printable, lines), sep="\n")

    rows = [
        {
            "name": plugin.name,
            "distribution": plugin.distribution,
            "version": _version(plugin),
            "offers": _offers(plugin),
            "error": str(plugin.fault) or None,
        }
        for plugin in found
    ]
    fields = {"apiVersion": API_VERSION, "plugins": rows, "notInstalled": missing}
    return Report(fields=fields, show=show)


def _version(plugin: Plugin) -> str | None:
    return plugin.installation.version if plugin.installation else None


def _offers(plugin: Plugin) -> dict[str, list[str]]:
    """The names, by kind."""
    offers: dict[str, list[str]] = {}
    for offer in plugin.offers or ():
        offers.setdefault(type(offer).__name__.lower(), []).append(offer.name)
    return offers


def _lines(plugin: Plugin) -> list[str]:
    offered = [f"  {kind:<9}{', '.join(names)}" for kind, names in _offers(plugin).items()]
    otherwise = f"  failed to load: {plugin.fault}" if plugin.fault else "  offers nothing"
    return [f"{plugin.distribution} {_version(plugin)} ({plugin.name})", *(offered or [otherwise])]
