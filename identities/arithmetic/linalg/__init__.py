"""`np.linalg` on exact arrays. FLINT does the real cases; slopes and complex numbers are reduced to those."""
