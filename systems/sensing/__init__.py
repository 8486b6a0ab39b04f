"""Eyes, ears and noses."""
