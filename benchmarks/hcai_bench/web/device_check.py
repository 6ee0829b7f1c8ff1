"""Whether a visitor can play in real time. Lag would lower people's scores, but not those of the AI alone."""

from statistics import median
from time import monotonic

from hcai_bench.web.visitor import Visitor

PINGS, SLOWEST_ROUND_TRIP_MS = 10, 150
_LONGEST_CHECK = 6  # seconds


async def device_is_fit(visitor: Visitor) -> bool:
    deadline, pinged = monotonic() + _LONGEST_CHECK, None
    while visitor.connection and len(visitor.round_trips) < PINGS and monotonic() < deadline:
        progress = visitor.connection, len(visitor.round_trips)
        if progress != pinged:  # one ping at a time
            visitor.connection.ping()
            pinged = progress
        await visitor.alarm.sleep(deadline)
    if not (visitor.connection and visitor.round_trips) or visitor.connection.touch_only:
        return False
    return median(visitor.round_trips) <= SLOWEST_ROUND_TRIP_MS
