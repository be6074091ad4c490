import numpy as np
import pytest
from Crypto.Cipher import AES

from ciphers.analysis.comparison import PLAINTEXT, mode_figures, panel, subjects
from ciphers.analysis.demo import TAUGHT_MODES, Demo
from ciphers.analysis.pixels import Picture
from samples import flat
from tests.support import CATALOGUE

PICTURE = Picture.of("Lighthouse", flat.lighthouse((320, 240)))


@pytest.mark.parametrize("cipher", ["aes", "blowfish"])
def test_ecb_keeps_every_repeat_and_the_other_modes_none(cipher):
    plain = panel(Demo(CATALOGUE, cipher), PICTURE, PLAINTEXT)
    assert plain.repeated > 0.9 * plain.blocks
    for mode in TAUGHT_MODES:
        encrypted = panel(Demo(CATALOGUE, cipher), PICTURE, mode)
        assert encrypted.repeated == (plain.repeated if mode == "ecb" else 0)
        assert (encrypted.frequency == (plain.frequency if mode == "ecb" else 0)).all()


def test_the_pixels_of_repeated_blocks_are_marked_in_an_odd_width():
    data = np.arange(35, dtype=np.uint8)
    data[24:32] = data[8:16]
    marked = panel(Demo(CATALOGUE, "des"), Picture("", data.reshape(5, 7, 1)), PLAINTEXT).frequency
    assert np.flatnonzero(marked).tolist() == [*range(8, 16), *range(24, 32)]


def test_a_large_picture_is_encrypted_whole_and_kept_small():
    shown = panel(Demo(CATALOGUE), Picture("", np.zeros((7, 4001, 3), np.uint8)), "ecb")
    assert shown.blocks == 7 * 4001 * 3 // 16
    assert shown.preview.shape == (2, 1001, 3)


def test_distance_and_key_sensitivity_agree_with_another_library():
    demo, plain = Demo(CATALOGUE), PICTURE.pixels.ravel()
    one, other = (
        np.frombuffer(AES.new(key, AES.MODE_CBC, demo.iv()).encrypt(plain.tobytes()), np.uint8)
        for key in (bytes(range(16)), bytes([128, *range(1, 16)]))
    )
    figures = mode_figures(demo, PICTURE, "cbc", "first").figures
    assert figures.mse == pytest.approx(np.mean((one.astype(int) - plain) ** 2))
    assert figures.key_sensitivity == pytest.approx(100 * np.unpackbits(one ^ other).mean())


def test_a_table_has_each_cipher_in_the_chosen_modes_that_it_has():
    demos = [Demo(CATALOGUE, name) for name in ("des", "ascon", "aes")]
    names = "Plaintext DES-56-CBC Ascon-AEAD128 AES-128-CBC AES-128-XTS"
    assert list(subjects(demos, ["cbc", "xts"])) == names.split()


def test_npcr_holds_key_and_iv_fixed():
    def changed_bytes(mode, change):
        return (
            mode_figures(Demo(CATALOGUE), PICTURE, mode, change).figures.npcr
            / 100
            * PICTURE.pixels.size
        )

    size = PICTURE.pixels.size
    for mode in (PLAINTEXT, "ofb", "ctr"):
        assert changed_bytes(mode, "first") == pytest.approx(1)
    assert 14 < changed_bytes("ecb", "first") < 16.5
    assert changed_bytes("cbc", "first") == pytest.approx(size * 255 / 256, rel=1e-3)
    assert changed_bytes("cbc", "middle") == pytest.approx(size * 255 / 512, rel=1e-3)
    assert changed_bytes("ctr", "key") == pytest.approx(size * 255 / 256, rel=1e-3)
    assert changed_bytes(PLAINTEXT, "key") == 0
