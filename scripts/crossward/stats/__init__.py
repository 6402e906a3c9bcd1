"""Pure array functions. Every statistic is a function of admission weights."""
