import pytest

from app.core.crypto import Keyring, Unsealable
from app.core.i18n import negotiate
from app.core.settings import Settings, SettingsError

REQUIRED = {"DATABASE_URL": "postgresql://user:hunter2@db/x", "WEIGHBRIDGE_SECRET_KEY": "k" * 32}


@pytest.mark.parametrize(
    ("header", "locale"),
    [
        ("", "en-US"),
        ("zh", "zh-CN"),
        ("zh_CN.UTF-8", "zh-CN"),
        ("fr, zh-Hans;q=0.8, en;q=0.5", "zh-CN"),
        ("en-GB, zh-CN", "en-US"),
        ("zh;q=0", "en-US"),
        ("zh;q=soon", "en-US"),
    ],
)
def test_language_negotiation(header, locale):
    assert negotiate(header) == locale


def test_a_ciphertext_opens_only_unaltered_in_its_place_with_its_secret():
    sealed = Keyring("old").seal(b"rows", "here")
    assert Keyring("new", "old").unseal(sealed, "here") == b"rows"
    altered = sealed[:-1] + bytes([sealed[-1] ^ 1])
    for secret, ciphertext, place in [
        ("new", sealed, "here"),
        ("old", altered, "here"),
        ("old", sealed, "there"),
    ]:
        with pytest.raises(Unsealable):
            Keyring(secret).unseal(ciphertext, place)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", ""),
        ("WEIGHBRIDGE_SECRET_KEY", "short"),
        ("WEIGHBRIDGE_MAX_ROWS", "100001"),
        ("WEIGHBRIDGE_TIMEZONE", "Beijing"),
        ("WEIGHBRIDGE_STALE_SECONDS", "0"),
    ],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(SettingsError, match=name):
        Settings.from_environment(REQUIRED | {name: value})


def test_settings_do_not_print_their_secrets():
    assert "hunter2" not in repr(Settings.from_environment(REQUIRED))
