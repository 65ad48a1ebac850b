"""Running a claim's own code on exact numbers.

Python rounds `0.1` and `1 / 3` before any exact value sees them, and `np.zeros(3)` calls no hook. So the claim, and
each of the user's functions that it calls with exact values, is compiled again from its source, with a hook in place
of every literal, operator and call.
"""
