"""check_conllu.py LEVEL[+coref]=FILE…: the UD validator must pass each file at its level."""

import subprocess
import sys


def passes(request: str) -> bool:
    level, file = request.split("=", 1)
    flags = ["--level", level[0], *(["--coref"] if level.endswith("+coref") else [])]
    command = [sys.executable, "-m", "udtools.cli", "--lang", "ud", *flags, file]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    said = result.stdout + result.stderr
    if result.returncode == 0 and "PASSED" in said:
        return True
    print(request, said[:3000], sep="\n", file=sys.stderr)
    return False


if __name__ == "__main__":
    sys.exit(0 if all([passes(request) for request in sys.argv[1:]]) else 1)
