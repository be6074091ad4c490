"""How long a plan will take, roughly. It is a forecast for the user, and never a result."""

from collections.abc import Sequence

from benchmark.cases import Job, Layout
from benchmark.effort import EFFORTS
from benchmark.plan import FASTEST, Plan
from benchmark.sizes import format_wait, plural

#: Bytes a second in a chained mode, as orders of magnitude for a recent core.
_CHAINED = {"aes": 1e9, "des": 6e7, "3des": 2.4e7, "rc2": 6e7, "rc6": 2.2e8, "blowfish": 1.2e8}
_OTHER = 5e8
_RSA_BLOCKWISE, _RSA_KEYGEN_SECONDS = {"encrypt": 7e6, "decrypt": 3e5}, 0.06
_PARALLEL_GAIN = 5
_MANY_LANES = (FASTEST, "builtin", "builtin-aesni")
_AES_INSTRUCTIONS = (FASTEST, "openssl", "pycryptodome", "builtin-aesni")
_READING, _WRITING = 2e9, 1e9
_START_SECONDS = 1.3
_SAMPLE_OVERHEAD = 0.0004


def _pass_seconds(job: Job, operation: str, scope: str) -> float:
    suite = job.suite
    if operation == "keygen" and suite.cipher.name.startswith("rsa"):
        return _RSA_KEYGEN_SECONDS * (suite.key_bits / 2048) ** 4
    if operation not in ("encrypt", "decrypt"):
        return 0
    speed = _CHAINED.get(suite.cipher.name, _OTHER)
    if suite.cipher.public_key == "blockwise":
        speed = _RSA_BLOCKWISE[operation]
    if job.implementation.startswith("pycryptodome"):
        speed /= 2
    elif operation in suite.mode.parallel and job.implementation in _MANY_LANES:
        speed *= _PARALLEL_GAIN
    if suite.cipher.name == "aes" and job.implementation not in _AES_INSTRUCTIONS:
        speed = _CHAINED["rc6"]
    if suite.mode.name == "cfb8":
        speed /= suite.cipher.block_bytes
    return job.input.size * (1 / speed + 1 / _READING + (1 / _WRITING if scope == "file" else 0))


def metering_seconds(plan: Plan, jobs: Sequence[Job]) -> float:
    return plan.metering.seconds(plan.effort, sum(len(job.operations) for job in jobs))


def group_seconds(plan: Plan, jobs: Sequence[Job]) -> float:
    effort = EFFORTS[plan.effort]
    least = 0 if plan.passes else effort.sample_seconds
    passes = [_pass_seconds(job, each, plan.scope) for job in jobs for each in job.operations]
    a_round = sum(
        seconds + _SAMPLE_OVERHEAD + (least if seconds < least else 0) for seconds in passes
    )
    rounds = plan.passes or effort.rounds(a_round / len(passes))
    return a_round * rounds + metering_seconds(plan, jobs)


def plan_seconds(plan: Plan, layout: Layout) -> float:
    return plan.repeat * (_START_SECONDS + sum(group_seconds(plan, jobs) for jobs in layout.groups))


def describe(plan: Plan, layout: Layout) -> str:
    skipped = len(layout.cases) - layout.runnable
    cases = plural(layout.runnable, "case") + (f" ({skipped:,} more skipped)" if skipped else "")
    return f"{cases}{plan.metering.words}, about {format_wait(plan_seconds(plan, layout))}"
