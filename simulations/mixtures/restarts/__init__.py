"""From many starts to one fit."""
