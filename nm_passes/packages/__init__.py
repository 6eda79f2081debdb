"""Finding packages by exact version. Nothing here touches the network."""
