"""What a build knows: values, declared names, and the routines under construction."""
