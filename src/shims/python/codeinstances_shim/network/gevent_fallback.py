"""gevent has sockets of its own, which the shim doesn't reach. Proxy variables are the next best thing."""

import os

from .. import settings
from ..check_in import warn
from ..environment.child_environment import is_proxy_setting


def install(_monkey: object) -> None:
    if settings.is_idle():
        return
    os.environ.update({name: value for name, value in settings.variables.items() if is_proxy_setting(name)})
    warn("Python loaded gevent, on whose sockets only calls that follow proxy variables are caught")
