"""From a customer's words to statements, by rules or by a language model."""
