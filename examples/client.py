"""Imports texts, works through tasks and exports the gold, with Goldlens's REST API.

    export GOLDLENS_TOKEN=...                    # and GOLDLENS_URL, unless it is http://127.0.0.1:3000
    python3 client.py news import texts.csv      # as a manager
    python3 client.py news work Oslo=LOC Ada=PER # as an annotator or a judge
    python3 client.py news export > gold.jsonl   # as a manager

`work` marks those names in every task that it is given and submits it, so try it on a scratch project.
"""

import json
import os
import re
import sys
import uuid
from pathlib import Path
from typing import TypedDict
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen


class Span(TypedDict):
    start: int
    end: int
    label: str


def call(method: str, path: str, body: bytes | None = None, media_type: str = "application/json") -> bytes:
    site = os.environ.get("GOLDLENS_URL", "http://127.0.0.1:3000").rstrip("/")
    headers = {"Authorization": f"Bearer {os.environ.get('GOLDLENS_TOKEN', '')}", "Content-Type": media_type}
    try:
        with urlopen(Request(f"{site}/api/v1/{path}", body, headers, method=method)) as response:
            return bytes(response.read())
    except HTTPError as refusal:
        sys.exit(f"{refusal.code}: {refusal.read().decode()}")
    except URLError as fault:
        sys.exit(f"cannot reach {site}: {fault.reason}")


def import_texts(project: str, file: Path) -> None:
    boundary = uuid.uuid4().hex
    name = file.name.replace('"', "%22")
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    form = head.encode() + file.read_bytes() + f"\r\n--{boundary}--\r\n".encode()
    print(call("POST", f"projects/{project}/import", form, f"multipart/form-data; boundary={boundary}").decode())


def mentions(text: str, labels: dict[str, str]) -> list[Span]:
    """Python counts code points, as the API does."""
    names = "|".join(re.escape(name) for name in sorted(labels, key=len, reverse=True))
    found = re.finditer(rf"(?<!\w)(?:{names})(?!\w)", text)
    return [Span(start=name.start(), end=name.end(), label=labels[name[0]]) for name in found]


def work(project: str, labels: dict[str, str]) -> None:
    # The reply is empty once there is nothing left to do.
    while reply := call("POST", f"projects/{project}/layers/entities/next"):
        task = json.loads(reply)
        submission = {"spans": mentions(task["text"], labels), "schema_version": task["schema_version"]}
        call("POST", f"tasks/{task['id']}/submit", json.dumps(submission).encode())
        print(task["stage"])


if __name__ == "__main__":
    match sys.argv[1:]:
        case [project, "import", file]:
            import_texts(quote(project, safe=""), Path(file))
        case [project, "work", *pairs] if pairs and all("=" in pair for pair in pairs):
            work(quote(project, safe=""), dict(pair.rsplit("=", 1) for pair in pairs))
        case [project, "export"]:
            sys.stdout.buffer.write(call("GET", f"projects/{quote(project, safe='')}/export?format=jsonl"))
        case _:
            sys.exit(__doc__)
