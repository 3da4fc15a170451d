"""What a read is keyed by, apart from its process and lane."""

from __future__ import annotations

from .digest import digest
from .frames import LIBRARY, USER, is_for_debugger, owner_of, owners_by_file, package_of
from .places import Place, function_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

_LOGGERS = ("logging", "loguru", "structlog")
_MOST_SITES = 50_000
_sites: dict[tuple[object, ...], Site] = {}
# Under a test runner: is told of each read, and says whether it is to be kept.
is_kept: Callable[[str, FrameType], bool] | None = None
# The functions in which the program marks a job. A job must get its values back whoever calls that function.
job_functions: set[object] = set()


class Site:
    """`kind` is a word for the user, then perhaps a colon and what sets this sort of value apart."""

    def __init__(self, kind: str, caller: FrameType, users: list[FrameType]) -> None:
        self.kind = kind
        self.places = [Place(frame) for frame in users]
        self.is_users = caller in users
        self.library = "" if self.is_users else _library_name(caller)
        self.key = digest(kind, self.library or function_name(caller), *(place.text for place in self.places))
        self.is_quiet = not users or (not self.is_users and package_of(caller) in _LOGGERS)
        # The cache knows code by its id, which must not be used again.
        self._code = caller.f_code


def site_of(kind: str, caller: FrameType) -> Site | None:
    """None for a debugger's own read, and for one that a test runner leaves alone."""
    if is_kept and not is_kept(kind, caller):
        return None
    # Hot loops are mostly the user's own, called by the user's own code, so two frames settle it.
    back = caller.f_back
    nearest = (kind, id(caller.f_code), caller.f_lasti, back and id(back.f_code), back and back.f_lasti)
    site = _sites.get(nearest)
    if site is None:
        site = _walk_to_site(kind, caller)
        if site and site.is_users and (back is None or owner_of(back) == USER):
            _sites[nearest] = site
    return site


def forget_sites() -> None:
    _sites.clear()


def _walk_to_site(kind: str, caller: FrameType) -> Site | None:
    identity: tuple[object, ...] = (kind, id(caller.f_code))
    users = []
    frame: FrameType | None = caller
    while frame is not None:
        code = frame.f_code
        owner = owners_by_file.get(code.co_filename) or owner_of(frame)
        if owner == USER:
            identity += (id(code), frame.f_lasti)
            users.append(frame)
            if len(users) == 2 or (job_functions and code in job_functions):
                break
        elif owner != LIBRARY:
            # Neither a debugger nor the line that happens to import a module first belongs in a key.
            if not users and is_for_debugger(frame):
                return None
            break
        frame = frame.f_back
    site = _sites.get(identity)
    if site is None:
        if len(_sites) > _MOST_SITES:
            _sites.clear()
        site = _sites[identity] = Site(kind, caller, users)
    return site


def _library_name(caller: FrameType) -> str:
    package = package_of(caller)
    # Our own functions' names stay out of keys, which a later release must arrive at too.
    return "shim" if package == __name__.partition(".")[0] else f"{package}.{function_name(caller)}"
