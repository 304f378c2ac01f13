import inspect
import secrets
import string

from storage.discovery import modules_of

WAYS = [way for subject in modules_of("tests.forgetting.ways") for way in subject.WAYS]


def new_word():
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(14))


def plant(request, api, customer, ways=WAYS):
    """Plant a word of its own by each way in, and return the words by way."""
    words = {}
    for way in ways:
        words[f"{way.__module__}.{way.__name__}"] = word = new_word()
        way(api, customer, word, *map(request.getfixturevalue, list(inspect.signature(way).parameters)[3:]))
    return words
