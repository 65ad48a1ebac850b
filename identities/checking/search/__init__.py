"""Finding the inputs that are worth judging, and simplifying one that fails."""
