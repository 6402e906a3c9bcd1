"""What follows from stored estimates and draws: gaps, the diagnosis, the verdict."""
