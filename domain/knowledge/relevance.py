"""Whether a passage answers a question.

BM25 only says which passage is best, and in a small knowledge base the best may be of no use. So the judgement rests
on two measures that do not depend on the other documents: how many of the question's own words the passage holds,
and how close it is in meaning.
"""

import re

import numpy as np

from domain.recall.terms import Terms, terms
from domain.text import HAN, normalize

ENOUGH = 0.45
WORDS, MEANING, WORDS_ALONE = 0.35, 0.65, 0.8
ACROSS_LANGUAGES = 0.2  # Stands in for the coverage, where a passage could not share the question's words.

# Words with which people ask, whatever they ask about.
_ASKING = frozenset(
    re.findall(
        r"\w+",
        """about after again all also am any anything before can could d dear does don get give go going got hello
        help here hey hi if into just know let like ll long m make many may me might more much must need no not now ok
        our out please possible re should some something tell than thank thanks then there these those up us ve want
        way whether wondering work works yes your yours
        的 了 吗 呢 吧 啊 呀 么 嘛 我 你 您 他 她 它 我们 你们 咱们 这 那 这个 那个 这些 这种 是 有 在 要 想 能
        会 可以 能够 能否 可否 是否 是不是 有没有 能不能 可不可以 要不要 需要 应该 怎么 怎样 怎么样 怎么办 如何
        什么 啥 哪 哪个 哪些 哪里 哪儿 多少 多久 多长 多长时间 几 为什么 时候 请 请问 问 一下 一个 你好 您好 谢谢
        麻烦 帮 帮忙 告诉 知道 了解 咨询 和 与 或 或者 还 还是 就 都 也 才 把 被 给 对 从 到 去 用 不 没 没有 得
        地 个 后 之后 以后 如果 的话 一般 大概 现在 办 办理 进行 关于 介绍 想要 我要 我想""",
    )
)
_PARTS = re.compile(rf"([{HAN}]+)|[^\W_{HAN}]+")


def topic_words(question: str) -> list[Terms]:
    """The terms of each word that says what the question is about."""
    import rjieba

    words = [w for m in _PARTS.finditer(normalize(question)) for w in (rjieba.cut(m[0]) if m[1] else [m[0]])]
    found = (terms(word) for word in dict.fromkeys(words) if word not in _ASKING)
    return [own for own in found if len(own)]


def coverage(words: list[Terms], passage: Terms) -> float:
    """The share of the words that the passage holds. A Chinese word of which it holds a part counts for less."""
    held = set(passage.tolist())
    shares = [sum(term in held for term in word.tolist()) / len(word) for word in words]
    return float(np.mean(np.power(shares, 1.5))) if shares else 0.0


def score(coverage: float, similarity: float | None, same_language: bool) -> float:
    """From 0 to 1; `ENOUGH` answers. Without a vector, the words must carry it alone."""
    if similarity is None:
        return WORDS_ALONE * coverage
    return WORDS * max(coverage, 0 if same_language else ACROSS_LANGUAGES) + MEANING * max(similarity, 0)
