"""Checks the licence of every crate in the binary and its browser bundle, and writes their notices."""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from license_expression import ExpressionError, Licensing  # type: ignore[import-untyped]

# None of these binds the code that uses a crate. MPL-2.0 asks that the notices say where its source is.
ALLOWED = {
    "0BSD", "Apache-2.0", "Apache-2.0 WITH LLVM-exception", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0",
    "bzip2-1.0.6", "CC0-1.0", "CDLA-Permissive-2.0", "ISC", "MIT", "MIT-0", "MPL-2.0", "Unicode-3.0",
    "Unlicense", "Zlib",
}  # fmt: skip
LICENCE_FILE = re.compile(r"(?i)((un)?licen[cs]e|copying|copyright|notice)(?!.*\.(rs|py|c|h)$)")
PREFACE = """\
Goldlens holds the crates below, and Rust's standard library (MIT OR Apache-2.0).
None is changed, and the source of each is published on crates.io under its name and version.
The licence texts follow the list. A crate that is published without one is under the
standard text of the licence that it names, and belongs to its authors.
"""


@dataclass(frozen=True, order=True)
class Crate:
    name: str
    version: str
    licence: str
    authors: str
    folder: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_into(manifest: Path, package: str, target: str) -> set[Crate]:
    """Other people's crates only, without those that serve only the build or the tests."""
    workspace = ["--locked", "--manifest-path", str(manifest)]
    # The metadata alone would also count what the tests' features turn on.
    tree = output(
        "cargo", "tree", *workspace, "--package", package, "--target", target,
        "--edges", "normal,no-proc-macro", "--prefix", "none",
    )  # fmt: skip
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(output("cargo", "metadata", *workspace, "--format-version=1", "--filter-platform", target))
    return {
        Crate(p["name"], p["version"], p["license"] or "", ", ".join(p["authors"]), Path(p["manifest_path"]).parent)
        for p in metadata["packages"]
        if (p["name"], f"v{p['version']}") in linked and p["id"] not in metadata["workspace_members"]
    }


def is_allowed(licence: str) -> bool:
    """Whether an SPDX expression can be met with allowed licences alone."""
    spdx = Licensing()
    try:
        # Older crates write a slash for OR.
        terms = spdx.parse(licence.replace("/", " OR "))
    except ExpressionError:
        return False
    if terms is None:
        return False
    verdicts = {symbol: spdx.TRUE if str(symbol) in ALLOWED else spdx.FALSE for symbol in terms.get_symbols()}
    return bool(terms.subs(verdicts, simplify=True) == spdx.TRUE)


def notices(crates: list[Crate]) -> str:
    holders: dict[str, list[str]] = defaultdict(list)
    for crate in crates:
        # Deep too, since bundled C has licences of its own.
        for path in sorted(crate.folder.rglob("*")):
            if LICENCE_FILE.match(path.name) and path.is_file():
                text = path.read_text(encoding="utf-8", errors="replace").strip()
                holders[text].append(f"{crate}: {path.relative_to(crate.folder)}")
    listing = [f"{crate}: {crate.licence}" + (f"; by {crate.authors}" if crate.authors else "") for crate in crates]
    texts = ["\n".join(["=" * 80, *files, "-" * 80, text, ""]) for text, files in holders.items()]
    return "\n".join([PREFACE, *listing, "", *texts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notices", type=Path, metavar="FILE", help="write the notices here")
    parser.add_argument("--manifest", type=Path, default=Path(__file__).parent.parent / "Cargo.toml")
    options = parser.parse_args()
    server = linked_into(options.manifest, "goldlens", output("rustc", "--print", "host-tuple").strip())
    desk = linked_into(options.manifest, "goldlens-desk", "wasm32-unknown-unknown")
    crates = sorted(server | desk)
    refused = [f"  {crate}: {crate.licence or 'no licence'}" for crate in crates if not is_allowed(crate.licence)]
    if refused:
        sys.exit("\n".join(["These crates' licences are not allowed:", *refused]))
    if options.notices:
        options.notices.write_text(notices(crates), encoding="utf-8")
    print(f"The licences of {len(crates)} crates are allowed.", file=sys.stderr)


if __name__ == "__main__":
    main()
