"""Plans for the usual questions."""

from collections.abc import Sequence

from benchmark.plan.definition import ALL, Plan
from benchmark.plan.inputs import Input, sample_input, sized_input
from ciphers.catalogue import BUILT_IN
from ciphers.modes import CLASSIC_MODES, GCM
from ciphers.suite import Family

PRESETS = {
    "ciphers": "Compare ciphers",
    "modes": "Compare modes",
    "keys": "Compare key sizes",
    "sizes": "Compare input sizes",
    "packets": "Compare on packets",
    "implementations": "Compare implementations",
    "authenticated": "Compare authenticated ciphers",
    "lightweight": "Compare lightweight ciphers",
    "disk": "Compare disk ciphers",
}
SAMPLE_KINDS = ("text", "audio", "picture", "video")
_SWEEP = (2**6, 2**9, 2**12, 2**15, 2**18, 2**21)
#: From a sensor's reading to a full Ethernet frame.
_PACKETS = (16, 64, 128, 256, 512, 1500)
_SECTOR_BYTES = 4096


def sample_inputs() -> tuple[Input, ...]:
    return tuple(map(sample_input, SAMPLE_KINDS))


def preset_plan(name: str, own: Sequence[Input] = ()) -> Plan:
    """Make a preset's plan, on the user's own inputs if there are any and otherwise on samples."""
    inputs = tuple(own) or (sample_input("picture"),)
    match name:
        case "modes":
            return Plan(inputs, ("aes",), tuple(mode.name for mode in (*CLASSIC_MODES, GCM)))
        case "keys":
            ciphers: tuple[str, ...] = ("aes", "3des", "rc6", "blowfish")
            return Plan(inputs, ciphers, key_bits={c: BUILT_IN[c].usual_key_bits for c in ciphers})
        case "sizes":
            typed = tuple(item for item in own if item.origin == "sized")
            return Plan(typed if len(typed) > 1 else (*map(sized_input, _SWEEP),))
        case "packets":
            # CTR has no tag, so it shows what the others pay for theirs.
            ciphers, modes = ("aes", "chacha20", "ascon"), ("gcm", "ccm", "ctr", "poly1305")
            return Plan(inputs, ciphers, modes, packet_bytes=_PACKETS)
        case "implementations":
            return Plan(inputs, implementations=(ALL,))
        case "authenticated":
            return Plan(inputs, ("aes", "chacha20", "ascon"), ("gcm", "ccm", "poly1305"))
        case "lightweight":
            # AES is the yardstick.
            light = (name for name, each in BUILT_IN.items() if each.family is Family.LIGHTWEIGHT)
            return Plan(inputs, ("aes", *light), ("ctr",))
        case "disk":
            ciphers = ("aes", "twofish", "serpent")
            sizes: dict[str, tuple[int, ...]] = dict.fromkeys(ciphers, (128, 256))
            return Plan(inputs, ciphers, ("xts",), sizes, packet_bytes=(_SECTOR_BYTES,))
        case _:
            return Plan(tuple(own) or sample_inputs())
