"""The families for rows of counts."""
