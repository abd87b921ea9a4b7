"""Reads two files of IOB2 tags, and prints seqeval's micro F1 and the seconds that reading and scoring took."""

import sys
import time

from seqeval.metrics import f1_score


def tags(path):
    with open(path, encoding="utf-8") as file:
        sentences = file.read().split("\n\n")
    return [[line.rsplit("\t", 1)[1] for line in sentence.splitlines()] for sentence in sentences if sentence]


start = time.perf_counter()
f1 = f1_score(tags(sys.argv[1]), tags(sys.argv[2]))
print(f1, time.perf_counter() - start)
