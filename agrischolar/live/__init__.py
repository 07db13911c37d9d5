"""Advice for a real field, on any day, after whatever the farmer really did."""
