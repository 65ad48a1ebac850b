"""The exact function behind each supported function of NumPy and SciPy. Each module exports a table of them."""
