"""The ways in. Each module here lists its subject's `WAYS`: functions `(api, customer, word)`.

Each stores `word`, a unique run of lower-case letters, as that customer's data, and finishes the work that it starts.
The test checks that the word is then in the ledger or Redis, erases the customer, and looks for it everywhere.
A way that needs other fixtures names them as further parameters.
"""
