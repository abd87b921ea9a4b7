"""python-crfsuite on elNER-18's archive, for tagging.rs. Times are the processor's, from words in memory."""

import json
import re
import sys
import tarfile
import tempfile
from functools import lru_cache
from time import process_time

import pycrfsuite

Sentence = tuple[list[str], list[str]]


def read(archive: str, name: str) -> list[Sentence]:
    with tarfile.open(archive) as files:
        file = files.extractfile(f"IOB2/{name}_elNER18.iob2")
        assert file is not None
        blocks = file.read().decode().strip().split("\n\n")
    tables = [[line.rsplit(" ", 1) for line in block.split("\n")] for block in blocks]
    return [([word for word, _ in rows], [tag for _, tag in rows]) for rows in tables]


@lru_cache(maxsize=None)
def shape(word: str) -> str:
    kinds = "".join("X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", kinds)


def features(words: list[str]) -> list[list[str]]:
    lower = ["", ""] + [word.lower() for word in words] + ["", ""]
    shapes = ["", ""] + [shape(word) for word in words] + ["", ""]
    return [
        ["bias", f"p3={word[:3]}", f"p4={word[:4]}", f"s2={word[-2:]}", f"s3={word[-3:]}"]
        + [f"w{near}={lower[at + near]}" for near in range(5)]
        + [f"h{near}={shapes[at + near]}" for near in range(1, 4)]
        for at, word in enumerate(lower[2:-2])
    ]


def mentions(sentences: list[list[str]]) -> set[tuple[int, int, int, str]]:
    found: list[tuple[int, int, int, str]] = []
    for number, tags in enumerate(sentences):
        for at, tag in enumerate(tags):
            if tag != "O":
                goes_on = tag[0] == "I" and at > 0 and tags[at - 1][2:] == tag[2:]
                found.append((number, found.pop()[1] if goes_on else at, at, tag[2:]))
    return set(found)


def main(archive: str) -> None:
    training, test = read(archive, "train"), read(archive, "test")
    with tempfile.TemporaryDirectory() as folder:
        start = process_time()
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 15}, verbose=False)
        for words, tags in training:
            trainer.append(features(words), tags)
        trainer.train(f"{folder}/model")
        training_seconds = process_time() - start

        tagger = pycrfsuite.Tagger()
        tagger.open(f"{folder}/model")
        start = process_time()
        tagged = [tagger.tag(features(words)) for words, _ in test]
        tagging_seconds = process_time() - start
    key, response = mentions([tags for _, tags in test]), mentions(tagged)
    f1 = 200 * len(key & response) / (len(key) + len(response))
    print(json.dumps({"f1": f1, "training_seconds": training_seconds, "tagging_seconds": tagging_seconds}))


if __name__ == "__main__":
    main(sys.argv[1])
