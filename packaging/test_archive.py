"""Makes an archive of the debug binary, or of GOLDLENS_BIN, and uses it as someone who has nothing else."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("GOLDLENS_BIN", ROOT / "target/debug/goldlens")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout.strip()


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Archive(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        archive = run(ROOT / "packaging/archive", cls.folder, BINARY)
        run("sha256sum", "--check", f"{archive}.sha256", cwd=cls.folder)
        run("tar", "-xzf", archive, cwd=cls.folder)
        cls.content = Path(archive.removesuffix(".tar.gz"))

    def goldlens(self, *command):
        return run(self.content / "goldlens", *command, env={}, cwd=self.folder)

    def serve(self):
        command = [self.content / "goldlens", "serve", "--listen", "127.0.0.1:0"]
        server = self.enterContext(subprocess.Popen(command, env={}, cwd=self.folder, stdout=subprocess.PIPE))
        self.addCleanup(server.terminate)
        return server.stdout.readline().decode().removeprefix("Listening on ").strip()

    def test_texts_become_gold_through_the_example(self):
        self.goldlens("project", "create", "news", "--labels", "PER,ORG,LOC")
        for name in ["manager", "annotator-1", "annotator-2", "judge"]:
            self.goldlens("user", "add", name)
            self.goldlens("project", "member", "news", name, "--role", name.partition("-")[0])
        site = self.serve()

        def example(user, *command):
            settings = {"GOLDLENS_URL": site, "GOLDLENS_TOKEN": self.goldlens("user", "token", user)}
            return run(sys.executable, "-I", self.content / "examples/client.py", "news", *command, env=settings)

        texts = self.folder / "texts.csv"
        texts.write_text("id,text\nd1,🎉 Oslo won. Ada left.\n", encoding="utf-8")
        example("manager", "import", texts)
        for user, label in [("annotator-1", "LOC"), ("annotator-2", "PER")]:
            self.assertEqual(example(user, "work", f"Oslo={label}", "Ada=PER").split(), ["annotate"] * 2)
        self.assertEqual(example("judge", "work", "Oslo=ORG", "Ada=PER").split(), ["adjudicate", "cross_check"])

        gold = example("manager", "export")
        spans = json.loads(gold)["layers"]["entities"]["spans"]
        self.assertEqual([(s["start"], s["end"], s["label"]) for s in spans], [(2, 6, "ORG"), (12, 15, "PER")])
        self.assertEqual(self.goldlens("export", "news", "--to", "jsonl", "-o", "-"), gold)

        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        styles = re.search(r"/assets/[\w-]+\.css", browser.open(f"{site}/sign-in").read().decode())[0]
        self.assertIn(b":root", browser.open(site + styles).read())

    def test_bash_completes_a_command(self):
        script = "source completions/goldlens.bash; COMP_WORDS=(goldlens exp); COMP_CWORD=1"
        offered = run("bash", "-c", f"{script}; _goldlens goldlens exp goldlens; echo $COMPREPLY", cwd=self.content)
        self.assertEqual(offered, "export")

    def test_the_notices_cover_the_server_and_the_desk(self):
        notices = (self.content / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
        for crate in ["axum", "serde-wasm-bindgen"]:
            self.assertRegex(notices, rf"(?m)^{crate} \S+: LICENSE$")
        self.assertNotIn("proptest", notices)

    def test_every_link_in_the_manual_leads_somewhere(self):
        broken = []
        for page in self.content.rglob("*.md"):
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(page))):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.relative_to(self.content)}: {path}#{anchor}")
        self.assertEqual(broken, [])
