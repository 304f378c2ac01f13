"""Why an operator must look at a field."""

from dataclasses import dataclass

REASONS = {
    "missing": "The mail does not give it.",
    "unreadable": "The words after the label could not be read as a value.",
    "contradictory": "The mail gives different values.",
    "unlabelled": "Taken from a sentence, not from a labelled field.",
    "unticked": "The form offers both kinds, and no single tick was found.",
    "ambiguous_number": "Its points and commas can be read in more than one way.",
    "ambiguous_date": "Day, month and year can be read in more than one order.",
    "no_such_date": "There is no such date.",
    "far_date": "More than 30 days from the day on which the mail was sent.",
    "out_of_range": "Too large, or finer than two decimal places.",
    "rounded": "Written with an exponent, so a spreadsheet may have dropped digits.",
    "leading_zeros": "Shorter than six digits, so a spreadsheet may have dropped leading zeros.",
    "foreign_currency": "Not in yuan.",
    "wrong_unit": "Money is given as shares, or shares as money.",
    "amount_and_shares": "Both an amount and shares are given.",
    "shares_to_subscribe": "A subscription is given in shares, not as an amount.",
    "row_does_not_fit": "The row has more or fewer cells than the header, so values may be in the wrong columns.",
    "low_confidence": "OCR is not sure of these words.",
    "withdrawn": "The mail speaks of cancelling, or of not dealing.",
    "unknown_product": "The catalogue has no product with this code.",
    "possible_duplicate": "An earlier order has the same fields.",
    "unread_attachment": "An attachment of this mail could not be read.",
}


@dataclass(frozen=True)
class Flag:
    field: str | None  # None when it is about the whole order.
    code: str
    quotes: tuple[str, ...] = ()
