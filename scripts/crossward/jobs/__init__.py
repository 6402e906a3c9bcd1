"""Which jobs a config asks for, what each depends on, and how one runs."""
