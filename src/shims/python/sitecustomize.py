"""Starts the shim, then gives way to the sitecustomize that this one hides.

Every Python on the machine may load this file, so it keeps to syntax that Python 2 can read.
"""

import os
import sys


def _start_shim():
    # type: () -> None
    if sys.version_info >= (3, 9) and os.environ.get("CODEINSTANCES_SETTINGS"):
        try:
            from codeinstances_shim.bytecode import cache_bytecode

            cache_bytecode()
            from codeinstances_shim.start import start

            start()
        except Exception:
            # There is nowhere to report this yet. The recorder notices that the shim didn't check in.
            return


def _give_way():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
        sys.modules["sitecustomize"] = ours


_start_shim()
if __name__ == "sitecustomize":
    _give_way()
