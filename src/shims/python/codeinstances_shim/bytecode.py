"""Keeps the shim's bytecode in the user's cache where Python won't keep it, since compiling is most of the start."""

import _imp
import marshal
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER, FileFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_PACKAGE = os.path.dirname(__file__)
_FOLDERS = (
    "",
    "/commands",
    "/environment",
    "/network",
    "/network/libpq",
    "/runner",
    "/scopes",
    "/scopes/servers",
    "/values",
    "/values/hooks",
)
_cache = ""


def cache_bytecode() -> None:
    global _cache
    if not sys.dont_write_bytecode and os.access(_PACKAGE, os.W_OK):
        return
    caches = os.environ.get("XDG_CACHE_HOME") or f"{os.environ.get('HOME') or '.'}/.cache"
    _cache = f"{caches}/codeinstances/python"
    if os.path.isabs(caches) and _make_private(caches, f"{caches}/codeinstances", _cache):
        for folder in _FOLDERS:
            sys.path_importer_cache[_PACKAGE + folder] = FileFinder(_PACKAGE + folder, (_CachingLoader, [".py"]))


def _make_private(*folders: str) -> bool:
    """What the cache holds gets run, so nobody else may be able to write there. Under sudo, HOME can be another's."""
    if not hasattr(os, "geteuid"):
        return False
    try:
        for folder in folders:
            if not os.path.isdir(folder) and os.stat(os.path.dirname(folder)).st_uid == os.geteuid():
                os.mkdir(folder, 0o700)
            found = os.stat(folder)
            if found.st_uid != os.geteuid() or found.st_mode & 0o022:
                return False
    except OSError:
        return False
    return True


class _CachingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> "CodeType":
        source = self.get_data(self.path)
        version = _imp.source_hash(sys.flags.optimize, MAGIC_NUMBER + source).hex()
        cached = f"{_cache}/{fullname}-{version}"
        try:
            code: CodeType = marshal.loads(self.get_data(cached))
            _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined]
        except (OSError, EOFError, ValueError, TypeError):
            code = compile(source, self.path, "exec", dont_inherit=True)
            # It writes all or nothing, and passes over failures.
            self.set_data(cached, marshal.dumps(code), _mode=0o600)
        return code
