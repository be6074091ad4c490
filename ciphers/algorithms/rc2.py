"""RC2, in the notation of RFC 2268."""

from ciphers.algorithms.kinds import (
    Answer,
    Batch,
    Block,
    BlockCipher,
    Constants,
    Family,
    Key,
    Lanes,
    Memory,
    Rating,
    Rounds,
    States,
)

# The table is said to be based on the digits of pi, but the RFC gives no way to derive it.
_PITABLE = bytes.fromhex(
    "d978f9c419ddb5ed28e9fd794aa0d89dc67e37832b76538e624c6488448bfba2"
    "179a59f587b34f1361456d8d09817d32bd8f40eb86b77b0bf09521225c6b4e82"
    "54d66593ce60b21c7356c014a78cf1dc1275ca1f3bbee4d1423dd430a33cb626"
    "6fbf0eda4669075727f21d9bbc944303f811c7f690ef3ee706c3d52fc8661ed7"
    "08e8eade8052eef784aa72ac354d6a2a961ad2715a1549744b9fd05e0418a4ec"
    "c2e0416e0f51cbcc2491af50a1f47039997c3a8523b8b47afc02365b25559731"
    "2d5dfa98e38a92ae05df2910676cbac9d300e6cfe19ea82c6316013f58e289a9"
    "0d38341bab33ffb0bb480c5fb9b1cd2ec5f3db47e5a59c770aa62068fe7fc1ad"
)
PITABLE = Constants(8, lambda: _PITABLE)
SHIFTS = (1, 2, 3, 5)
#: The rounds in order: the number of a mixing round, or None for a mashing round.
ROUNDS = (*range(5), None, *range(5, 11), None, *range(11, 16))


def expand(key: Key, K: Memory) -> None:
    """The bytes L are the same memory as the words K."""
    L, T, T1 = K.words(8), key.size, key.effective_bits
    T8 = (T1 + 7) // 8
    TM = 255 >> (8 * T8 - T1)
    for i in range(T):
        L[i] = key[i]
    for i in range(T, 128):
        L[i] = PITABLE[(L[i - 1] + L[i - T]) & 255]
    L[128 - T8] = PITABLE[L[128 - T8] & TM]
    for i in range(127 - T8, -1, -1):
        L[i] = PITABLE[L[i + 1] ^ L[i + T8]]


def _choice(R: Block, i: int) -> Lanes:
    """(R[i-1] & R[i-2]) + (~R[i-1] & R[i-3]), with fewer steps after R[i-1] is known."""
    return ((R[i - 2] ^ R[i - 3]).settled() & R[i - 1]) ^ R[i - 3]


def encrypt(block: Block, K: Memory) -> States:
    R = list(block)
    for mixing in ROUNDS:
        for i in range(4):
            if mixing is None:
                R[i] += K.table(0, 64)[R[i - 1] & 63]
            else:
                R[i] = ((R[i] + K[4 * mixing + i]).settled() + _choice(R, i)).rotl(SHIFTS[i])
        yield tuple(R)
    return R


def decrypt(block: Block, K: Memory) -> States:
    R = list(block)
    for mixing in reversed(ROUNDS):
        for i in reversed(range(4)):
            if mixing is None:
                R[i] -= K.table(0, 64)[R[i - 1] & 63]
            else:
                R[i] = R[i].rotr(SHIFTS[i]) - K[4 * mixing + i] - _choice(R, i)
        yield tuple(R)
    return R


CIPHER = BlockCipher(
    name="rc2",
    label="RC2",
    family=Family.CLASSIC,
    block_bytes=8,
    key_bits=range(40, 1025, 8),
    notable_key_bits=(40, 64, 128, 256, 1024),
    effective_key_bits=range(1, 1025),
    rating=Rating(
        "A differential attack needs about 2^60 chosen plaintexts, whatever the key's length "
        "(the report Analysis of RC2, 2003).",
        cap=60,
    ),
    rough_speed=6e7,
    rounds=Rounds(
        word_bits=16,
        block_words=4,
        byte_order="little",
        schedule_words=64,
        expand=expand,
        encrypt=encrypt,
        decrypt=decrypt,
        batch=Batch("vectors", 3, 4),
    ),
    answers=(
        Answer(
            "3000000000000000",
            "1000000000000001",
            "30649edf9be7d2c2",
            "Rivest, RFC 2268, section 5",
        ),
        Answer(
            "88bca90e90875a7f0f79c384627bafb2",
            "0000000000000000",
            "2269552ab0f85ca6",
            "Rivest, RFC 2268, section 5",
        ),
    ),
)
