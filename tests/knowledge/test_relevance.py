import tomllib
from pathlib import Path

SET = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))


def test_most_questions_get_their_document_and_few_get_one_that_does_not_answer_them(library):
    def answered_from(question):
        return next((p["title"] for p in library.search(question)["items"] if p["relevant"]), None)

    for document in SET["documents"]:
        library.add(document["title"], document["content"])
    pairs = [(answered_from(question), d["title"]) for d in SET["documents"] for question in d["asked"]]
    right = sum(got == wanted for got, wanted in pairs)
    mistaken = sum(got not in (None, wanted) for got, wanted in pairs)
    overeager = [question for question in SET["unanswered"] if answered_from(question)]
    print(f"Of {len(pairs)}: {right} right, {mistaken} wrong. Of {len(SET['unanswered'])}: {len(overeager)} answered.")
    assert right >= 0.75 * len(pairs)
    assert mistaken <= 1
    assert len(overeager) <= 0.1 * len(SET["unanswered"]), overeager
