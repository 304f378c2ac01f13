"""What may be remembered: keys, values and the words that signal them."""
