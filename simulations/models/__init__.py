"""What the catalogue's facts are about. Plain NumPy, so that it runs on floats and on exact values alike."""
