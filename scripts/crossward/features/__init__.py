"""Feature families: what a model may know at each hour."""
