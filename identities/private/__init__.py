"""The private names of other libraries that this package needs. Each has a test that names it when it goes."""
