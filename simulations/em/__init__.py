"""EM for any model, with acceleration."""
