import pytest

from ciphers.adapters import ADAPTERS, implementations_of
from ciphers.adapters.base import Context
from ciphers.adapters.builtin import Builtin
from ciphers.catalogue import SYMMETRIC_CIPHERS, Suite
from ciphers.errors import CipherError
from ciphers.kernels.target import target
from ciphers.vectors import read_vectors
from ciphers.verify import Tally, check_implementation, known_answers
from tests.ciphers.cases import SUITES, label
from tests.support import shared


def test_all_public_vectors_pass():
    tally = Tally()
    for path in shared("vectors").glob("*.jsonl"):
        for vector in read_vectors(path):
            tally.add(vector)
    assert (tally.checked, tally.untaken, tally.mismatches) == (584, [], {})
    absent = set() if target().has_aes_ni else {"builtin-aesni"}
    assert set(tally.passed) == set(ADAPTERS) - absent


def test_every_cipher_has_a_built_in_answer():
    assert {vector.suite.cipher.name for vector in known_answers()} == set(SYMMETRIC_CIPHERS)


OTHER_KEYS = [("rc2", "cbc", 40), ("blowfish", "ctr", 448), ("3des", "cbc", 112)]


@pytest.mark.parametrize("suite", SUITES + [Suite.named(*names) for names in OTHER_KEYS], ids=label)
def test_every_implementation_passes_its_check(suite):
    for name in implementations_of(suite):
        assert check_implementation(name, suite) is None


class Faulty(Context):
    def __init__(self, real, fault):
        self._real, self._fault = real, fault

    def bind(self, source, target):
        call = self._real.bind(source, target)
        return lambda: (call(), self._fault(source, target))


@pytest.fixture
def break_builtin(monkeypatch):
    def install(fault, when=lambda _suite, _direction: True):
        def open_faulty(suite, key, iv, direction):
            real = Builtin().open(suite, key, iv, direction)
            return Faulty(real, fault) if when(suite, direction) else real

        monkeypatch.setattr(ADAPTERS["builtin"], "open", open_faulty)

    return install


def do_nothing(source, target):
    target[: len(source)] = source


def spoil_one_lane(source, target):
    if len(source) > 200:
        target[200] ^= 1


@pytest.mark.parametrize("fault", [do_nothing, spoil_one_lane])
@pytest.mark.parametrize("mode", SYMMETRIC_CIPHERS["rc6"].modes)
def test_a_wrong_implementation_fails_its_check(break_builtin, mode, fault):
    break_builtin(fault)
    with pytest.raises(CipherError, match="builtin does not"):
        check_implementation("builtin", Suite.named("rc6", mode))


@pytest.mark.parametrize("mode", ["cbc", "cfb", "cfb8", "ofb", "ctr"])
def test_a_mode_that_only_round_trips_fails_its_check(break_builtin, mode):
    break_builtin(do_nothing, lambda suite, _direction: suite.mode.name != "ecb")
    with pytest.raises(CipherError, match="does not encrypt RC6-128-"):
        check_implementation("builtin", Suite.named("rc6", mode))


def test_wrong_decryption_fails_the_check(break_builtin):
    break_builtin(spoil_one_lane, lambda _suite, direction: direction == "decrypt")
    with pytest.raises(CipherError, match="does not decrypt RC6-128-CBC"):
        check_implementation("builtin", Suite.named("rc6", "cbc"))
