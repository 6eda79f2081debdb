"""The sidecar as a document: its schema, and what each part of it means."""
