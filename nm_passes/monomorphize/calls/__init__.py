"""From a call to the routine that it needs: lookup, inference, oracle arguments and promises."""
