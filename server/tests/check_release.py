"""Loads a release with Hugging Face datasets, and compares each lens with the release's own JSONL."""

import json
import os
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as cache:
    os.environ.update(HF_HOME=cache, HF_HUB_OFFLINE="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
    from datasets import load_dataset

    folder = Path(sys.argv[1])
    files = sorted(folder.glob("jsonl/*.jsonl"))
    assert files, "the release holds JSONL"
    for file in files:
        rows = {row["id"]: row for split in load_dataset(str(folder), file.stem).values() for row in split}
        documents = [json.loads(line) for line in file.read_bytes().splitlines()]
        assert sorted(rows) == sorted(document["id"] for document in documents), (file, list(rows)[:5])
        for document in documents:
            row, [layer] = rows[document["id"]], document["layers"].values()
            assert (row["text"], row["partition"]) == (document["text"], document.get("partition")), row
            assert json.loads(row["meta"]) == document["meta"], row
            found = [(row["text"][m["start"] : m["end"]], m["text"], m["label"], m["link"]) for m in row["mentions"]]
            assert found == [(s["text"], s["text"], s["label"], s.get("link")) for s in layer["spans"]], row
