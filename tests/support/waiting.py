import time


def eventually(look, seconds=90):
    """The first true answer of `look`."""
    deadline = time.monotonic() + seconds
    while not (answer := look()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return answer
