"""The kernels, compiled for other processors than this one."""

import os
import platform
import re
import subprocess
import sys
from collections import Counter

import pytest

from ciphers.kernels.target import target
from tests.support import ROOT

# The lanes depend on the target. They serve ECB, on which the other parallel modes are built.
CHECK = """
from ciphers.catalogue import BLOCK_CIPHERS, Suite
from ciphers.verify import check_implementation
for cipher in BLOCK_CIPHERS:
    check_implementation("builtin", Suite.named(cipher, "cbc"))
for cipher in ("des", "rc6"):
    check_implementation("builtin", Suite.named(cipher, "ctr"))
"""
ASSEMBLY = """
from ciphers.kernels import compiler, modes, target
for cipher in {}:
    module = compiler.optimised(modes.ecb(cipher, "encrypt", "many"), 5)
    print(target.target().machine().emit_assembly(module), end="\\f")
"""
AVX512 = "+avx2,+avx512f,+avx512bw"
on_x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="not x86-64")


def python(script, **env):
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=ROOT,
        env={**os.environ, **env},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_generic_processor():
    report = "from ciphers.kernels.target import target; print(target().vector_bits)"
    assert python(CHECK + report, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == "128\n"


@pytest.mark.skipif(target().vector_bits < 256, reason="no AVX2")
def test_avx2_only():
    report = "from ciphers.kernels.target import target; print(target().vector_bits)"
    assert python(CHECK + report, NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2") == "256\n"


@pytest.mark.skipif(not target().has_aes_ni, reason="no AES instructions")
def test_aes_instructions_without_avx():
    script = """
from ciphers.catalogue import Suite
from ciphers.verify import check_implementation
for mode in ("cbc", "ctr"):
    check_implementation("builtin-aesni", Suite.named("aes", mode))
print("checked")"""
    assert python(script, NUMBA_CPU_NAME="westmere", NUMBA_CPU_FEATURES="+aes") == "checked\n"


def test_without_aes_instructions_the_software_kernel_contends():
    script = """
from benchmark.cases import contenders
from benchmark.plan import Plan
from ciphers.adapters import why_not
((suite, names),) = contenders(Plan((), ("aes",), ("cbc",))).values()
print(names, why_not("builtin-aesni", suite))"""
    assert python(script, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == (
        "['openssl', 'pycryptodome', 'builtin'] "
        "builtin-aesni needs an x86 processor with AES instructions.\n"
    )


def vector_instructions(ciphers, cpu, features):
    """For each cipher, how often each is used on 512 bits. None may take a register apart."""
    kernels = python(ASSEMBLY.format(ciphers), NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES=features)
    assert not re.findall(r"vp(?:extr|insr|gather)\w+", kernels)
    return [Counter(re.findall(r"\t(v\w+)\t.*%zmm", code)) for code in kernels.split("\f")[:-1]]


@on_x86
def test_avx512_gets_its_own_instructions():
    ciphers = ["rc6", "rc2", "des", "blowfish"]
    rc6, rc2, des, blowfish = vector_instructions(ciphers, "skylake-avx512", AVX512)
    assert rc6["vprolvd"] == 20 * 2 * 4
    # Two mashing rounds, four words, three registers each, and a table of two registers.
    assert rc2["vpermw"] == 2 * 4 * 3 * 2
    assert des["vpternlogd"] + des["vpternlogq"] > 100
    assert not blowfish


@on_x86
@pytest.mark.parametrize("cpu", ["icelake-server", "znver4"])
def test_blowfish_looks_up_by_permutes_where_bytes_can_be_permuted(cpu):
    (blowfish,) = vector_instructions(["blowfish"], cpu, AVX512 + ",+avx512vbmi")
    # Four S-boxes, four bytes to an entry, four registers to a table of bytes.
    assert blowfish["vpermb"] == 4 * 4 * 4


@on_x86
def test_vaes_takes_four_blocks_to_a_register():
    (aes,) = vector_instructions(["aes128-aesni"], "znver5", AVX512 + ",+aes,+vaes")
    assert (aes["vaesenc"], aes["vaesenclast"]) == (9 * 8, 8)
