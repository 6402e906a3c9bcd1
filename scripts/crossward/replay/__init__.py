"""The page that steps through single admissions. It holds patient-level data."""
