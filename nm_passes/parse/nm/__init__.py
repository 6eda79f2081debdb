"""The N/M parser. It keeps comments and spans, and recovers from errors."""
