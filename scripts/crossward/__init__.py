"""Will an early-warning model still work at another hospital or unit? See `crossward.api`."""
