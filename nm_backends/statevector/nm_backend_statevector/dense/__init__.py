"""The dense engine: fuses gates on axes, schedules them by cache, and runs the kernels."""
