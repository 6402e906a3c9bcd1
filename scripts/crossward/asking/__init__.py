"""What a question is, what it is asked of, and the jobs that ask it."""
