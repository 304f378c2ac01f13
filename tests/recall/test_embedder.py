from concurrent.futures import ThreadPoolExecutor

import pytest

from storage.models.embedder import embedder


def test_a_query_has_one_vector_whether_it_is_alone_or_among_others(stores):
    texts = ["gold", "我是保守型", "How long do redemptions take? " * 40, ""] * 3
    expected = [pytest.approx(embedder().embed([text])[0], abs=1e-5) for text in texts]
    assert list(map(embedder().embed_one, texts)) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(embedder().embed_one, texts)) == expected
