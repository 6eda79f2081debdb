from nm_core.options import Settings, resolve_options
from nm_passes.capabilities import OPEN_GATES, READY_RANGES, limits, manifest
from nm_tools.report import Report


def capabilities(settings: Settings) -> Report:
    """Print each feature's status and ready range, the limits, and what remains open.

    Example: nm capabilities --json
    """
    options = resolve_options(**settings)

    def show() -> None:
        print(f"{'':42}{'frozen':14}full")
        for feature, jobs in READY_RANGES.items():
            print(f"{feature}: experimental, {'on' if feature in options.features else 'off'}")
            for job, ranges in jobs.items():
                frozen, full = ("N = {}..{}".format(*ranges[name]) for name in ("frozen", "full"))
                print(f"  {job:40}{frozen:14}{full} tested")
        print("limits")
        table = limits()
        for name in table["full"]:
            frozen, full = (
                f"{table[p][name]:,}" if table[p][name] else "none" for p in ("frozen", "full")
            )
            print(f"  {name:40}{frozen:14}{full}")
        print("open", *OPEN_GATES, sep="\n  ")

    return Report(fields={**options.to_json(), **manifest()}, show=show)
