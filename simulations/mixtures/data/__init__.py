"""The rows to be fitted, and passes over them."""
