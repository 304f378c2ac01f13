"""What customers and assistants said."""
