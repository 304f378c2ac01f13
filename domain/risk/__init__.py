"""The risk scan and its alerts."""
