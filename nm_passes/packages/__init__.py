"""Finding, locking and signing packages by exact version. Nothing here touches the network."""
