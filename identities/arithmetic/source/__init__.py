"""Running a claim's own code on exact numbers."""
