"""Runs the machine code for another x86 processor in Bochs, with no operating system."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ciphers.adapters import ADAPTERS
from ciphers.kernels.cache import ENTRY
from ciphers.kernels.library import SCHEDULE_BYTES
from tests.support import ROOT

needs_bochs = pytest.mark.skipif(
    sys.platform != "linux" or os.uname().machine != "x86_64" or not shutil.which("bochs"),
    reason="needs Bochs, on x86-64 Linux",
)

# Each buffer ends where the memory does, so a kernel that reaches past it faults.
_SOURCE_END, _TARGET_END = 10 * 2**20, 14 * 2**20
_COMPILE = """
import pickle, sys
for path, kernel in pickle.load(sys.stdin.buffer).items():
    path.write_bytes(kernel.object_code())
"""
_SETTINGS = """
megs: 16
cpu: model={model}, reset_on_triple_fault=0
romimage: file=rom.bin
vgaromimage: file=rom.bin
optramimage1: file=ram.bin, address=0x100000
display_library: term
port_e9_hack: enabled=1
speaker: enabled=0
log: log.txt
panic: action=fatal
"""


class Program:
    """Calls of kernels, each followed by a comparison with what it should have written."""

    def __init__(self, folder):
        self._folder, self._kernels, self._data, self._calls = folder, {}, {}, []
        self.checks = []

    def check(self, implementation, keying, direction, given, expected, lengths):
        """That the start of `given` becomes the start of `expected`, at each length."""
        suite, key, iv = keying
        recipe = ADAPTERS[implementation].recipe(suite, direction)
        setup, mode, ecb = map(self._kernel, (recipe.setup, recipe.mode, recipe.ecb))
        bits = suite.effective_bits or suite.key_bits
        self._call(setup, self._bytes(key), len(key), bits, int(recipe.inverse), "schedule")
        for length in lengths:
            source, target = _SOURCE_END - length, _TARGET_END - length
            self._call("memcpy", source, self._bytes(given), length)
            self._call("memcpy", "chain", self._bytes(iv), len(iv))
            self._call(mode, "schedule", source, target, length, "chain" if iv else 0, ecb)
            self._call("compare", target, self._bytes(expected), length)
            self.checks.append(f"{implementation}, {suite.label}, {direction} {length} bytes")

    def build(self, cpu, features):
        objects = {self._folder / f"{name}.o": kernel for kernel, name in self._kernels.items()}
        target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
        command, env = [sys.executable, "-c", _COMPILE], {**os.environ, **target}
        subprocess.run(command, input=pickle.dumps(objects), cwd=ROOT, env=env, check=True)
        for path in objects:
            self._tool("objcopy", "--redefine-sym", f"{ENTRY}={path.stem}", path)
        lines = [f'.include "{Path(__file__).with_suffix(".s")}"', "calls:", *self._calls]
        lines += [".quad switch_off", f"schedule: .zero {SCHEDULE_BYTES}", "chain: .zero 16"]
        for data, name in self._data.items():
            (self._folder / name).write_bytes(data)
            lines.append(f'{name}: .incbin "{name}"')
        (self._folder / "main.s").write_text("\n".join([*lines, ""]))
        (self._folder / "layout.ld").write_text(
            "SECTIONS { .rom 0xF0000 : { *(.rom) } .ram 0x100000 : { main.o(.text .data)"
            " *(.*text* .*data* .*bss*) } /DISCARD/ : { *(*) } }"
        )
        self._tool("as", "main.s", "-o", "main.o")
        self._tool("ld", "-T", "layout.ld", "main.o", *objects, "-o", "all")
        for part in ("rom", "ram"):
            self._tool("objcopy", "-O", "binary", "-j", f".{part}", "all", f"{part}.bin")

    def failures(self, model):
        """The checks that failed on Bochs's `model`, and the one during which it faulted."""
        (self._folder / "settings").write_text(_SETTINGS.format(model=model))
        # Debian's Bochs starts in its debugger.
        (self._folder / "debugger").write_text("continue\nquit\n")
        done = subprocess.run(
            ["bochs", "-q", "-f", "settings", "-rc", "debugger"],
            cwd=self._folder,
            env={**os.environ, "TERM": "vt100"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=600,
        )
        marks = re.findall(rb"[~^]", done.stdout)
        wrong = [f"wrong: {self.checks[n]}" for n, mark in enumerate(marks) if mark == b"^"]
        return wrong + [f"fault: {check}" for check in self.checks[len(marks) :][:1]]

    def _kernel(self, kernel):
        return self._kernels.setdefault(kernel, kernel.name.replace("-", "_")) if kernel else 0

    def _bytes(self, data):
        return self._data.setdefault(data, f"data{len(self._data)}")

    def _call(self, *row):
        self._calls.append(".quad " + ", ".join(map(str, (*row, *[0] * (7 - len(row))))))

    def _tool(self, *command):
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
