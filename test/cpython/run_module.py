"""Usage: run_module.py TESTS PLAN RESULTS. Runs a test module, and writes a line as each test starts and ends.

TESTS is a folder that holds the package `test`. PLAN is a JSON file: the `module`, ids to `skip`, and perhaps `only`.
CPython's own runner reports at the end, so a crash or a hang would lose the whole module's results.
"""

import json
import sys
import traceback
import unittest

tests_folder, plan_path, results_path = sys.argv[1:]
# Outside the standard library's folder, the shim takes the tests for the user's own code, and so keeps more values.
sys.path[0] = tests_folder

from test import support  # noqa: E402


def write(test_id, outcome, detail=""):
    with open(results_path, "a") as file:
        file.write(json.dumps({"id": test_id, "outcome": outcome, "detail": detail}) + "\n")


class Result(unittest.TestResult):
    def startTest(self, test):
        super().startTest(test)
        write(test.id(), "started")

    def addSuccess(self, test):
        write(test.id(), "passed")

    def addFailure(self, test, error):
        write(test.id(), "failed", "".join(traceback.format_exception(*error)))

    addError = addFailure

    def addSubTest(self, test, _part, error):
        if error:
            self.addFailure(test, error)

    def addSkip(self, test, reason):
        write(getattr(test, "test_case", test).id(), "skipped", reason)

    def addExpectedFailure(self, test, _error):
        write(test.id(), "passed")

    def addUnexpectedSuccess(self, test):
        write(test.id(), "failed", "It was expected to fail")


def cases_in(suite):
    for member in suite:
        yield from cases_in(member) if isinstance(member, unittest.TestSuite) else [member]


def is_wanted(test_id, plan):
    # A network namespace doesn't confine VSOCK, which leads to a virtual machine's host.
    return "VSOCK" not in test_id and test_id not in plan["skip"] and test_id in plan.get("only", [test_id])


def main():
    with open(plan_path) as file:
        plan = json.load(file)
    # Without the resource "network", no test asks for another host.
    support.use_resources = []
    support.verbose = 0
    try:
        suite = unittest.defaultTestLoader.loadTestsFromName(f"test.{plan['module']}")
    except unittest.SkipTest:
        # The module is for another system.
        suite = []
    unittest.TestSuite(case for case in cases_in(suite) if is_wanted(case.id(), plan)).run(Result())
    write(plan["module"], "finished")


if __name__ == "__main__":
    main()
