"""Usage: import_cycle.py FOLDER. Prints, as JSON, the modules under the folder and a cycle of imports among them.

An import counts wherever it stands: at the top of a file, in a function, or under `if TYPE_CHECKING`.
"""

import ast
import json
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

root = Path(sys.argv[1])
files = {
    ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(root.rglob("*.py"))
}


def imported_by(path):
    package = ".".join(path.parent.relative_to(root).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                yield submodule if submodule in files else source


try:
    TopologicalSorter({name: sorted(imported_by(path)) for name, path in files.items()}).prepare()
    cycle = []
except CycleError as error:
    # Reversed, so that each module imports the next.
    cycle = error.args[1][::-1]
print(json.dumps({"modules": list(files), "cycle": cycle}))
