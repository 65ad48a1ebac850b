"""The inputs of a statement: each argument's domain, their product, and random points in it."""
