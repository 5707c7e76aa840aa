"""Times of day typed as text, their zones, and the instant that a wall-clock time stands for."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from app.core.i18n import N_
from app.fields.reading import mismatch

NO_SUCH_TIME = mismatch("no_such_time", N_("“{value}” has a time that no clock shows. Write it as 14:30."))
UNCLEAR_ZONE = mismatch(
    "unclear_zone",
    N_(
        "The time zone in “{value}” is unknown, has several meanings or is out of season. "
        "Write an offset, such as +08:00."
    ),
)
SKIPPED_TIME = mismatch(
    "skipped_time", N_("{value} never happened in {zone}, because the clocks went forward. Correct the time.")
)
REPEATED_TIME = mismatch(
    "repeated_time",
    N_("{value} happened twice in {zone}, because the clocks went back. Write {first} or {second}."),
)

_CLOCK = re.compile(
    r"""(?:(?<=[0-9])T|(?P<period>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上)\ ?|(?<![0-9:]))
        (?P<hour>[0-9]{1,2})
        (?: [:h](?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,9}))?)?
          | [时点時](?:(?P<half>半)|整|(?P<fen>[0-9]{1,2})分?(?:(?P<miao>[0-9]{1,2})秒)?)?
          | (?=\ ?[ap]\.?m\b) )
        (?![0-9:])
        (?:\ ?(?P<meridiem>[ap]\.?m\b\.?|上午|下午))?(?:\ ?(?:Uhr|hrs|h)\b)?
        (?:\ ?(?:UTC|GMT)?\ ?(?P<offset>[+-][0-9]{1,2}(?::?[0-9]{2})?)(?![0-9])(?:\ ?\([^()]*\)|\[[^\]]*\])?
          |\ ?[(\[]?(?P<zone>[A-Z_]+(?:/[A-Z_-]+)+|[A-Z]{1,5}\b|北京时间)[)\]]?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_COMPACT = re.compile(r"^([0-9]{8})[T ]?([0-9]{2})([0-9]{2})([0-9]{2})?(?![0-9])")
_FIXED_ZONES = {"Z": "UTC", "UT": "UTC", "UTC": "UTC", "GMT": "UTC", "北京时间": "Asia/Shanghai"}
# CST, IST and BST each name several zones, so they count only where the configured zone uses them.
_ABBREVIATIONS = {
    abbreviation: zone
    for zone, abbreviations in {
        "Europe/Berlin": "CET CEST",
        "Europe/Athens": "EET EEST",
        "Europe/Lisbon": "WET WEST",
        "America/New_York": "EST EDT",
        "America/Chicago": "CDT",
        "America/Denver": "MST MDT",
        "America/Los_Angeles": "PST PDT",
        "Asia/Hong_Kong": "HKT",
        "Asia/Tokyo": "JST",
        "Asia/Seoul": "KST",
        "Australia/Sydney": "AEST AEDT",
    }.items()
    for abbreviation in abbreviations.split()
}
_LOCAL_ABBREVIATIONS = {"MEZ": "CET", "MESZ": "CEST"}


class Clock(NamedTuple):
    since_midnight: timedelta
    zone: tzinfo | str | None = None


def split_clock(text: str) -> tuple[str, Clock | None]:
    """Takes the time of day out of a text, and leaves the date."""
    text = _COMPACT.sub(lambda found: f"{found[1]} {found[2]}:{found[3]}:{found[4] or '00'}", text)
    if not (found := _CLOCK.search(text)):
        return text, None
    minute = 30 if found["half"] else int(found["minute"] or found["fen"] or 0)
    second = int(found["second"] or found["miao"] or 0)
    hour = _hour_of_day(int(found["hour"]), (found["period"] or found["meridiem"] or "").lower())
    microseconds = int((found["fraction"] or "").ljust(6, "0")[:6])
    since_midnight = timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microseconds)
    if minute > 59 or second > 59 or since_midnight > timedelta(days=1):
        raise NO_SUCH_TIME()
    zone = _offset(found["offset"]) if found["offset"] else found["zone"]
    return f"{text[: found.start()]} {text[found.end() :]}".strip(), Clock(since_midnight, zone)


def _hour_of_day(hour: int, period: str) -> int:
    if not period:
        return hour
    if period == "中午" and hour in (11, 12, 13, 1):
        return 13 if hour == 1 else hour
    if period == "晚上" and hour == 12:
        return 24
    if period.startswith(("p", "下午", "傍晚", "晚上")) and 0 < hour < 24 and (period != "晚上" or hour > 4):
        return hour % 12 + 12
    if period.startswith(("a", "凌晨", "早", "上午")) and hour <= 12:
        return hour % 12
    raise NO_SUCH_TIME()


def _offset(text: str) -> tzinfo:
    digits = text[1:].replace(":", "")
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    if hours > 14 or minutes not in (0, 30, 45):
        raise UNCLEAR_ZONE()
    return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if text[0] == "-" else 1))


def instant(wall: datetime, written: tzinfo | str | None, configured: ZoneInfo) -> datetime:
    """The UTC instant of a wall-clock time, in the zone written beside it or else the configured one."""
    if not isinstance(written, str):
        return _only_instant(wall, written or configured)
    name = _LOCAL_ABBREVIATIONS.get(written.upper(), written.upper())
    if key := _FIXED_ZONES.get(name) or ("/" in name and _zone_keys().get(name)):
        return _only_instant(wall, ZoneInfo(key))
    for zone in (configured, ZoneInfo(_ABBREVIATIONS.get(name, "UTC"))):
        for fold in (0, 1):
            if (local := wall.replace(tzinfo=zone, fold=fold)).tzname() == name:
                return local.astimezone(UTC)
    raise UNCLEAR_ZONE()


def _only_instant(wall: datetime, zone: tzinfo) -> datetime:
    first, second = wall.replace(tzinfo=zone), wall.replace(tzinfo=zone, fold=1)
    if first.utcoffset() == second.utcoffset():
        return first.astimezone(UTC)
    if first.astimezone(UTC) > second.astimezone(UTC):
        raise SKIPPED_TIME(zone=str(zone))
    raise REPEATED_TIME(zone=str(zone), first=first.isoformat(" "), second=second.isoformat(" "))


@cache
def _zone_keys() -> dict[str, str]:
    return {key.upper(): key for key in available_timezones()}
