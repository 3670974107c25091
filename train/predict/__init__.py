"""Finding objects in pictures and videos."""
