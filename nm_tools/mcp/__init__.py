"""The worker's operations as tools of the Model Context Protocol."""
