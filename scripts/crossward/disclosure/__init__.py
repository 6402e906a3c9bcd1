"""The only way out of `private/`. What it does not know is withheld."""
