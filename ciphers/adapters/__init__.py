"""The implementations, and the one way to key any of them."""

from collections.abc import Iterator
from dataclasses import replace

from ciphers import public_key
from ciphers.adapters.base import Adapter, Context
from ciphers.adapters.builtin import Builtin, BuiltinAesni, BuiltinScalar
from ciphers.adapters.openssl import OpenSSL
from ciphers.adapters.pycryptodome import Pycryptodome, PycryptodomeSoft
from ciphers.adapters.threads import MAX_THREADS, ThreadedContext
from ciphers.catalogue import MODES, Direction, Suite, look_up
from ciphers.errors import CipherError, UnsupportedError

#: In the order that settles a near tie in speed: libraries first.
ADAPTERS: dict[str, Adapter] = {
    adapter.name: adapter
    for adapter in (
        OpenSSL(),
        Pycryptodome(),
        PycryptodomeSoft(),
        BuiltinAesni(),
        Builtin(),
        BuiltinScalar(),
    )
}


def _native(suite: Suite) -> Suite:
    return replace(suite, mode=MODES["cbc"]) if suite.mode.name == "cts" else suite


def why_not(
    implementation: str, suite: Suite, direction: Direction = "encrypt", threads: int = 1
) -> str | None:
    """Why the implementation cannot run the suite that way, if it cannot."""
    adapter, mode = look_up("implementation", implementation, ADAPTERS), suite.mode
    if suite.cipher.public_key:
        return public_key.why_not(adapter.name, suite, threads)
    if (reason := adapter.why_not(_native(suite))) or threads == 1:
        return reason
    if not 1 <= threads <= MAX_THREADS:
        return f"The number of threads must be 1 to {MAX_THREADS}."
    if mode.authenticated:
        return f"{mode.label} cannot use several threads: its tag runs over the whole message."
    if direction not in mode.parallel:
        return f"{mode.label} cannot {direction} on several threads: each step needs the last."
    if mode.name == "ctr" and not adapter.can_set_counter:
        return f"{adapter.name} cannot share out CTR mode: it has no way to move its counter."
    return None


def each_implementation(suite: Suite) -> Iterator[str]:
    """Each is asked only when its turn comes: `builtin-aesni` loads LLVM to answer."""
    return (name for name in ADAPTERS if why_not(name, suite) is None)


def implementations_of(suite: Suite) -> list[str]:
    return list(each_implementation(suite))


def open_context(
    implementation: str, suite: Suite, key: bytes, iv: bytes, direction: Direction, threads: int = 1
) -> Context:
    if reason := why_not(implementation, suite, direction, threads):
        raise UnsupportedError(reason)
    for what, given, needed in (("key", key, suite.key_bytes), ("IV", iv, suite.iv_bytes)):
        if len(given) != needed:
            raise CipherError(f"The {what} of {suite.label} has {needed} bytes, not {len(given)}.")
    adapter = look_up("implementation", implementation, ADAPTERS)
    native = _native(suite)
    if threads == 1:
        return adapter.open(native, key, iv, direction)
    contexts = [adapter.open(native, key, iv, direction) for _ in range(threads)]
    return ThreadedContext(contexts, native, iv)
