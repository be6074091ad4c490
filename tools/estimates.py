"""Estimate with llvm-mca how fast ECB encryption runs on x86 processors that are not at hand.

    python tools/estimates.py [--mca llvm-mca-22] [CIPHER...]

These are a model's figures, not measurements. The model gets the code of one batch, with its
subroutines written out. It knows no caches and no clock, and cannot tell which load reads which
store, so a cell has two guesses: that no load waits for a store, and that every load does.
"""

import argparse
import json
import os
import re
import subprocess
import sys

_AVX512 = "+avx2,+avx512f,+avx512bw,+avx512dq,+avx512vl"
#: A processor's name brings its features with it, unless they are taken away.
FEATURES = {"AVX-512": f"{_AVX512},-avx512vbmi", "VBMI": f"{_AVX512},+avx512vbmi", "AVX2": "+avx2"}
TARGETS = (
    ("znver3", "AVX2"),
    ("skylake-avx512", "AVX-512"),
    ("icelake-server", "AVX-512"),
    ("icelake-server", "VBMI"),
    ("znver4", "AVX-512"),
    ("znver4", "VBMI"),
)
# The model has no calls, so each becomes the store and the load of its return address.
_CALL, _RETURN = "movq %rax, -8(%rsp)", "movq -8(%rsp), %r11"
_COMPILE = """
import sys
import llvmlite.binding as llvm
from ciphers.kernels import compiler, layout, library, modes, target
algorithm = library.algorithm_named(sys.argv[1])
print(layout.Layout(algorithm, algorithm.batch).bytes)
module = compiler.optimised(modes.ecb(sys.argv[1], "encrypt", "many"), 5)
# In the small code model, a call names its subroutine.
chosen, x86 = target.target(), llvm.Target.from_triple(module.triple)
machine = x86.create_target_machine(chosen.cpu, chosen.features, 3, "static", "small")
print(machine.emit_assembly(module))
"""


def compiled(cipher: str, cpu: str, features: str) -> tuple[int, str]:
    """The bytes in a batch, and the kernel's assembly."""
    env = {**os.environ, "NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-P", "-c", _COMPILE, cipher]
    size, assembly = subprocess.check_output(command, env=env, text=True).split("\n", 1)
    return int(size), assembly


def one_batch(assembly: str) -> list[str]:
    """The longest stretch of code without a label or a jump, once its calls are written out."""

    def instructions(text: str) -> list[str]:
        return re.findall(r"(?m)^\t([a-z].*)", text)

    # Those without a label inside, unlike the kernel's own loop.
    subroutines = dict(re.findall(r"(?m)^(\w+):((?:\n\t.*)*?)\n\tretq", assembly))

    def written_out(line: str) -> list[str]:
        body = subroutines.get(line.removeprefix("callq\t"))
        return [_CALL, *instructions(body), _RETURN] if body else [line]

    stretches = map(instructions, re.split(r"(?m)^(?:[.\w]+:|\tj).*", assembly))
    return max(([new for old in code for new in written_out(old)] for code in stretches), key=len)


def cycles(mca: str, cpu: str, code: list[str], loads_wait: bool) -> float:
    options = [f"-mcpu={cpu}", "-iterations=10", f"-noalias={not loads_wait}", "-json"]
    report = subprocess.check_output([mca, *options], input="\n".join(code), text=True)
    summary = json.loads(report)["CodeRegions"][0]["SummaryView"]
    return float(summary["TotalCycles"] / summary["Iterations"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--mca", default="llvm-mca", help="the program, from a recent LLVM")
    parser.add_argument("ciphers", nargs="*", default=["blowfish", "rc2"])
    arguments = parser.parse_args()
    print("| Cipher | Processor | Features | Cycles a byte | If every load waits |")
    print("|---|---|---|---|---|")
    for cipher in arguments.ciphers:
        for cpu, features in TARGETS:
            size, assembly = compiled(cipher, cpu, FEATURES[features])
            code = one_batch(assembly)
            best, worst = (cycles(arguments.mca, cpu, code, wait) / size for wait in (False, True))
            print(f"| {cipher} | {cpu} | {features} | {best:.2f} | {worst:.2f} |", flush=True)


if __name__ == "__main__":
    main()
