"""The energy model: E = cycles × current ÷ frequency × voltage. It is never a measurement."""

from energy.profiles import Profile

#: This phrase marks every figure that uses the constants of a device without an emulated core.
BORROWED = "this computer's cycles"


def joules(profile: Profile, cycles: float, measured_hertz: float) -> float:
    return cycles * profile.amps / (profile.hertz or measured_hertz) * profile.volts


def watts(profile: Profile, busy_cores: float) -> float:
    """Give V × I for each busy core.

    Energy over the measured time would mix two machines' clocks.
    """
    return profile.volts * profile.amps * busy_cores


def describe(profile: Profile) -> str:
    """The source of a modelled figure, for captions and tables."""
    assumed = ", assumed" if profile.assumed else ""
    cycles = f" from {BORROWED}" if profile.borrows_cycles else ""
    cycles = " from emulated cycles" if profile.core else cycles
    return f"modelled ({profile.label}: {profile.constants}{assumed}){cycles}"
