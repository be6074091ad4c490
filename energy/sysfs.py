"""Linux's device files."""

import os
from pathlib import Path


def device_class(name: str) -> Path:
    """A folder of `/sys/class`. `CIPHERBENCH_SYSFS` names another root, as a container has."""
    return Path(os.environ.get("CIPHERBENCH_SYSFS", "/sys")) / "class" / name


def attribute(device: Path, name: str) -> str | None:
    """Read an attribute. Return None if the device lacks it or does not know its value."""
    try:
        return (device / name).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return None
