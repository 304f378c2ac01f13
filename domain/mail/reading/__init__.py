"""From the text of a mail to its orders. Rules only: no model, and no I/O."""
