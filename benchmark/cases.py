"""A plan spelled out: its cases, which of them cannot run, and the groups that share rounds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import msgspec

from benchmark.errors import BenchmarkError
from benchmark.inputs import Input
from benchmark.plan import ALL, FASTEST, Operation, Plan
from ciphers import adapters
from ciphers.catalogue import CIPHERS, Cipher, Direction, Suite, look_up
from ciphers.errors import UnsupportedError

MAX_CASES = 100_000
MAX_SAMPLES = 10_000_000
#: A larger group would stretch a round so far that drift no longer fell on all its cases alike.
_JOBS_IN_A_GROUP = 64
#: These give up speed on purpose, so `fastest` does not try them.
_HELD_BACK = ("pycryptodome-soft", "builtin-scalar")


class Case(msgspec.Struct, frozen=True):
    #: The input's id.
    input: str
    cipher: str
    key_bits: int
    mode: str
    implementation: str
    operation: Operation
    threads: int = 1


@dataclass(frozen=True)
class Job:
    """The cases that differ only in their operation. They are measured and checked together."""

    input: Input
    suite: Suite
    implementation: str
    threads: int
    operations: tuple[Operation, ...]

    def case(self, operation: Operation) -> Case:
        suite = self.suite
        names = (suite.cipher.name, suite.key_bits, suite.mode.name, self.implementation)
        return Case(self.input.id, *names, operation, self.threads)

    @property
    def cases(self) -> tuple[Case, ...]:
        return tuple(map(self.case, self.operations))

    @property
    def label(self) -> str:
        return f"{self.suite.label} ({self.implementation})"


@dataclass(frozen=True)
class Layout:
    #: Every case in the plan's order, with the reason if it is skipped.
    cases: dict[Case, str | None]
    groups: list[list[Job]]

    @property
    def runnable(self) -> int:
        return sum(reason is None for reason in self.cases.values())


def _cipher(name: str) -> Cipher:
    try:
        return look_up("cipher", name, CIPHERS)
    except UnsupportedError as error:
        raise UnsupportedError(f"{error} A plug-in's must be loaded first (--plugin).") from None


def suites_of(plan: Plan) -> list[Suite]:
    """All that the plan asks for, whether they exist or not."""
    suites = []
    for name in plan.ciphers:
        cipher = _cipher(name)
        usual = ("cbc",) if "cbc" in cipher.modes else cipher.modes[:1]
        sizes = plan.key_bits.get(name, (cipher.default_key_bits,))
        for bits, mode in product(sizes, usual if plan.modes is None else plan.modes):
            suites.append(Suite(cipher, cipher.mode_named(mode), cipher.stored_key_bits(bits)))
    return list({_identity(suite): suite for suite in suites}.values())


def _identity(suite: Suite) -> tuple[str, int]:
    return trial_key(suite), suite.key_bits


def trial_key(suite: Suite) -> str:
    return f"{suite.cipher.name}/{suite.mode.name}"


def kept_choices(plan: Plan) -> dict[str, str]:
    """What `fastest` stood for in an earlier run, except what needs another processor."""
    known = adapters.ADAPTERS
    return {
        key: name
        for key, name in plan.fastest.items()
        if name not in known or known[name].runs_here()
    }


def contenders(plan: Plan) -> dict[str, tuple[Suite, list[str]]]:
    """For each cipher and mode, the implementations that `fastest` may choose from.

    They are those that can run the most of the plan's key sizes and thread counts.
    """
    families: dict[str, list[Suite]] = {}
    for suite in suites_of(plan):
        if not suite.why_not():
            families.setdefault(trial_key(suite), []).append(suite)
    result = {}
    for key, suites in families.items():
        asked = list(product(suites, {1, *plan.threads}))
        reach = {
            name: sum(not adapters.why_not(name, suite, "decrypt", n) for suite, n in asked)
            for name in adapters.ADAPTERS
            if name not in _HELD_BACK
        }
        names = [name for name in reach if reach[name] == max(reach.values())]
        if "builtin-aesni" in names:
            # Software AES cannot win, and would take seconds to compile.
            names.remove("builtin")
        result[key] = (suites[0], names)
    return result


def _implementations(plan: Plan, suite: Suite, kept: Mapping[str, str]) -> list[str]:
    if own := suite.cipher.implementation:
        return [own]
    names: list[str] = []
    for name in plan.implementations:
        if name == FASTEST:
            names.append(kept.get(trial_key(suite), FASTEST))
        elif name == ALL:
            names += [ALL] if suite.why_not() else adapters.implementations_of(suite)
        else:
            names.append(look_up("implementation", name, adapters.ADAPTERS).name)
    return list(dict.fromkeys(names))


def _why_not(suite: Suite, name: str, operation: Operation, threads: int) -> str | None:
    if reason := suite.why_not():
        return reason
    if operation == "setup" and suite.cipher.public_key:
        return "A public-key cipher has no set-up apart; its public-key work is in every pass."
    if operation == "keygen" and not suite.cipher.public_key:
        return "A symmetric key is drawn at random; there is no key generation to time."
    if operation == "setup" and threads > 1:
        return "Key set-up runs on one thread."
    direction: Direction = "decrypt" if operation == "decrypt" else "encrypt"
    names = adapters.implementations_of(suite) if name == FASTEST else [name]
    reasons = [adapters.why_not(each, suite, direction, threads) for each in names]
    return None if None in reasons else reasons[-1]


_Variant = tuple[Suite, str, int, dict[Operation, str | None]]


def _variants(plan: Plan) -> Iterator[_Variant]:
    kept, counts = kept_choices(plan), dict.fromkeys(plan.threads)
    for suite in suites_of(plan):
        for name, threads in product(_implementations(plan, suite, kept), counts):
            reasons = {each: _why_not(suite, name, each, threads) for each in plan.operations}
            yield suite, name, threads, reasons


def lay_out(plan: Plan) -> Layout:
    """Raises at once if the plan is past a limit."""
    variants = list(_variants(plan))
    count = len(plan.inputs) * sum(len(reasons) for *_, reasons in variants)
    if count > MAX_CASES:
        raise BenchmarkError(f"The plan has {count:,} cases; the limit is {MAX_CASES:,}.")
    if count * plan.repeat * (plan.passes or 15) > MAX_SAMPLES:
        raise BenchmarkError(f"The plan would take over the limit of {MAX_SAMPLES:,} samples.")
    cases: dict[Case, str | None] = {}
    groups = []
    for item in plan.inputs:
        empty = None if item.size else f"'{item.label}' is empty, so it has no throughput."
        jobs = []
        for suite, name, threads, reasons in variants:
            unfit = empty or suite.why_not_length(item.size)
            possible = tuple(each for each, reason in reasons.items() if not (reason or unfit))
            job = Job(item, suite, name, threads, possible)
            cases |= {job.case(each): reason or unfit for each, reason in reasons.items()}
            if possible:
                jobs.append(job)
        parts = -(-len(jobs) // _JOBS_IN_A_GROUP)
        groups += [
            jobs[n * len(jobs) // parts : (n + 1) * len(jobs) // parts] for n in range(parts)
        ]
    return Layout(cases, groups)


def check_runnable(plan: Plan) -> Layout:
    """The layout, or an error that says why the plan would measure nothing."""
    for what, chosen in (
        ("input", plan.inputs),
        ("cipher", plan.ciphers),
        ("mode", plan.modes != ()),
        ("implementation", plan.implementations),
        ("operation", plan.operations),
        ("number of threads", plan.threads),
    ):
        if not chosen:
            raise BenchmarkError(f"Choose at least one {what}.")
    layout = lay_out(plan)
    if not layout.groups:
        raise BenchmarkError(next(iter(layout.cases.values()), "The plan has no cases."))
    return layout
