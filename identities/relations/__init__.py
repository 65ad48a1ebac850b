"""What a statement returns. A relation only records what is claimed; `checking` decides it."""
