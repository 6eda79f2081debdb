"""The first files of a new project or plugin, for `nm init` and `nm plugin new`."""
