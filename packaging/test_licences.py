import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import licences


class Licences(unittest.TestCase):
    def test_one_allowed_choice_is_enough(self):
        for licence in ["MIT", "MIT/GPL-3.0", "GPL-2.0 OR (MIT AND ISC)", "Apache-2.0 WITH LLVM-exception"]:
            self.assertTrue(licences.is_allowed(licence), licence)

    def test_anything_else_is_refused(self):
        for licence in ["", "GPL-3.0", "(MIT OR ISC) AND AGPL-3.0", "MIT WITH Commons-Clause", "(MIT", "see the file"]:
            self.assertFalse(licences.is_allowed(licence), licence)

    def test_a_crate_fails_the_check_only_where_it_ships(self):
        for user, section, fails in [
            ("goldlens", "dependencies", True),
            ("goldlens-desk", "target.wasm32-unknown-unknown.dependencies", True),
            ("goldlens", "dev-dependencies", False),
        ]:
            with self.subTest(user=user, section=section), tempfile.TemporaryDirectory() as folder:
                manifest = workspace_with_copyleft(Path(folder), user, section)
                command = [sys.executable, licences.__file__, "--manifest", manifest]
                check = subprocess.run(command, capture_output=True, text=True)
                self.assertEqual(check.returncode, int(fails), check.stderr)
                self.assertEqual("copyleft 1.0.0: GPL-3.0-only" in check.stderr, fails)


def workspace_with_copyleft(folder, user, section):
    for path in ["ours/goldlens", "ours/goldlens-desk", "copyleft"]:
        crate = folder / path
        (crate / "src").mkdir(parents=True)
        (crate / "src/lib.rs").touch()
        package = f'[package]\nname = "{crate.name}"\nversion = "1.0.0"\nedition = "2024"\nlicense = "GPL-3.0-only"\n'
        use = f'[{section}]\ncopyleft.path = "../../copyleft"\n' if crate.name == user else ""
        (crate / "Cargo.toml").write_text(package + use)
    manifest = folder / "ours/Cargo.toml"
    manifest.write_text('[workspace]\nresolver = "3"\nmembers = ["goldlens", "goldlens-desk"]\n')
    subprocess.run(["cargo", "generate-lockfile", "--quiet", "--offline", "--manifest-path", manifest], check=True)
    return manifest
