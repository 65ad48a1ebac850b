"""A false variant of each fact, which the search must refute. No witness is pinned unless a docstring says why."""
