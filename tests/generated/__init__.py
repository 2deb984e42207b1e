"""Seeded programs that print their own captures, compared with what the plugin shows."""
