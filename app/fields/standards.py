"""The names of countries (ISO 3166) and currencies (ISO 4217). Their data loads on first use."""

import re
from collections.abc import Iterator
from functools import cache

_LANGUAGES = ("en", "zh_Hans", "zh_Hant")

_OTHER_COUNTRY_NAMES = {
    "AE": ("UAE", "阿联酋"),
    "AU": ("澳洲",),
    "CD": ("DR Congo", "DRC", "Democratic Republic of the Congo"),
    "CI": ("Ivory Coast",),
    "CN": ("PRC", "Mainland China", "China Mainland", "P.R. China", "中国大陆", "中华人民共和国"),
    "DE": ("Deutschland",),
    "GB": ("UK", "Great Britain", "Britain", "England", "Scotland", "Wales", "Northern Ireland"),
    "HK": ("Hong Kong SAR", "Hong Kong, China", "香港", "中国香港"),
    "ID": ("印尼",),
    "KR": ("Republic of Korea",),
    "MO": ("Macau", "澳门", "中国澳门"),
    "NL": ("The Netherlands", "Holland"),
    "SA": ("沙特",),
    "TR": ("Turkey",),
    "TW": ("中国台湾",),
}
_OTHER_CURRENCY_NAMES = {
    "AUD": ("A$", "AU$", "澳元", "澳币"),
    "BRL": ("R$",),
    "CAD": ("CA$", "加元", "加币"),
    "CHF": ("SFr", "瑞郎"),
    "CNY": ("RMB", "Renminbi", "Yuan", "CN¥", "人民币元"),
    "EUR": ("€", "Euros"),
    "GBP": ("£", "￡", "Sterling"),
    "HKD": ("HK$", "港币"),
    "INR": ("₹",),
    "JPY": ("JP¥", "円", "日币"),
    "PLN": ("zł",),
    "SGD": ("S$", "新币"),
    "TWD": ("NT$", "NTD", "台币"),
    "USD": ("US$", "US Dollars", "美金"),
}
# Each of these is the everyday name of several.
SHARED_COUNTRY_NAMES = {
    "Congo": ["CD", "CG"],
    "刚果": ["CD", "CG"],
    "Korea": ["KR", "KP"],
    "Virgin Islands": ["VG", "VI"],
}
SHARED_CURRENCY_NAMES = {
    "$": ["USD", "HKD", "CAD"],
    "Dollar": ["USD", "HKD", "CAD"],
    "¥": ["CNY", "JPY"],
    "￥": ["CNY", "JPY"],
    "元": ["CNY", "TWD", "HKD"],
    "kr": ["SEK", "NOK", "DKK"],
}
_NOT_MONEY = ("XTS", "XXX")
_CURRENCY_SIGN = re.compile(
    r"[A-Z]{0,3}[$¢£¥฿₠-₿￡￥]|元整?|块|[Kk]r\.?|Fr\.?|Rs\.?|Kč|Ft|(?i:euros?|rmb|yuan)"
)


def country_names() -> Iterator[tuple[str, str]]:
    """Pairs of a spelling and its alpha-2 code."""
    import pycountry
    from babel import Locale

    territories = [Locale.parse(language).territories for language in _LANGUAGES]
    for country in pycountry.countries:
        code = country.alpha_2
        official = (getattr(country, name, code) for name in ("name", "common_name", "official_name"))
        local = (names.get(code, code) for names in territories)
        for name in (code, country.alpha_3, *official, *local, *_OTHER_COUNTRY_NAMES.get(code, ())):
            yield name, code


def currency_names() -> Iterator[tuple[str, str]]:
    """Pairs of a spelling and its code."""
    import pycountry
    from babel import Locale

    currencies = [Locale.parse(language).currencies for language in _LANGUAGES]
    for currency in pycountry.currencies:
        if (code := currency.alpha_3) not in _NOT_MONEY:
            local = (names.get(code, code) for names in currencies)
            for name in (code, currency.name, *local, *_OTHER_CURRENCY_NAMES.get(code, ())):
                yield name, code


def is_currency_sign(word: str) -> bool:
    return bool(_CURRENCY_SIGN.fullmatch(word)) or word in _currency_words()


@cache
def _currency_words() -> frozenset[str]:
    # Small letters only for the commonest, since cup, top and all are currency codes too.
    return frozenset(name for name, _ in currency_names()) | {"cny", "usd", "eur", "gbp", "jpy", "hkd", "chf"}
