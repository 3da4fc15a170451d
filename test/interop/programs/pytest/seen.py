import os

ORIGIN = os.environ.get("ORIGIN")
_FOLDER = os.path.join(os.path.dirname(__file__), "seen")


def see(*values):
    """Tells the test that runs pytest what the running test got."""
    name = os.environ["PYTEST_CURRENT_TEST"].split("::")[-1].split()[0]
    with open(os.path.join(_FOLDER, name.replace("/", "-")), "a") as file:
        print(*values, file=file)
