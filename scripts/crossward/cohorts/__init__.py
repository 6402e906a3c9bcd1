"""Who counts, in which hours, and in which part of a split."""
