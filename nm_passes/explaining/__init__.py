"""What `nm explain` says: of a program, its oracles and its backends, or of a diagnostic code."""
