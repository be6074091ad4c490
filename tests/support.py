"""Helpers that tests in several folders share."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ciphers.catalogue import Catalogue

ROOT = Path(__file__).parent.parent
#: Kernels are compiled once for all tests, and kept between test runs.
KERNELS = Path(os.environ.setdefault("CIPHERBENCH_KERNEL_CACHE", str(ROOT / ".kernel_cache")))
CATALOGUE = Catalogue.built_in(KERNELS)
FIXTURES = ROOT / "tests" / "fixtures"
AWKWARD_NAMES = ["a$$b.txt", "_x.bin", "=1+1.txt", "<b>.txt", "50%_a&b.txt", "数据.bin"]


def _has_openssl_3():
    """macOS's own `openssl` is LibreSSL, and some builds lack the provider of the old ciphers."""
    command = ["openssl", "list", "-providers", "-provider", "legacy"]
    found = shutil.which("openssl") and subprocess.run(command, capture_output=True).stdout
    return b"legacy" in (found or b"")


needs_openssl = pytest.mark.skipif(
    not _has_openssl_3(), reason="needs the command of OpenSSL 3 or later, with its legacy provider"
)
#: The system's words for a file that is not there.
NO_FILE = (ctypes.FormatError(2) if os.name == "nt" else os.strerror(2)).lower().rstrip(".")


def shared(name):
    """A folder of public test files beside the checkout; skips the test without it."""
    folder = ROOT.parent / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"../shared/{name} is not beside this checkout")
    return folder


def cipherbench(*arguments, status=0, env=None, **options):
    """Run the real command, and check its exit status and that it printed no traceback."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", "app", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1", **(env or {})},
        timeout=300,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done
