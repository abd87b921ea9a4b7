"""check_nif.py FILE.ttl FILE.jsonl: rdflib and pynif must find in the first the mentions of the second."""

import json
import sys
from pathlib import Path

from pynif import NIFCollection
from rdflib import Graph, Namespace

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")

# The document's text, the start, the end and the anchor.
Mention = tuple[str, int, int, str]


def by_rdflib(turtle: str) -> list[Mention]:
    graph = Graph().parse(data=turtle, format="turtle")
    return [
        (
            str(graph.value(graph.value(phrase, NIF.referenceContext), NIF.isString)),
            int(str(graph.value(phrase, NIF.beginIndex))),
            int(str(graph.value(phrase, NIF.endIndex))),
            str(anchor),
        )
        for phrase, anchor in graph.subject_objects(NIF.anchorOf)
    ]


def by_pynif(turtle: str) -> list[Mention]:
    contexts = NIFCollection.loads(turtle, format="turtle").contexts
    return [(c.mention, p.beginIndex, p.endIndex, p.mention) for c in contexts for p in c.phrases]


def main(nif: Path, jsonl: Path) -> None:
    documents = [json.loads(line) for line in jsonl.read_bytes().splitlines()]
    expected = sorted(
        (d["text"], s["start"], s["end"], d["text"][s["start"] : s["end"]])
        for d in documents
        for s in d["layers"]["entities"]["spans"]
    )
    assert expected, "there are no mentions to compare"
    for read in (by_rdflib, by_pynif):
        assert sorted(read(nif.read_bytes().decode())) == expected, f"{read.__name__} finds other mentions"


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
