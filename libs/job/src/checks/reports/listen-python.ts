import { RECORDS_VARIABLE } from './records';

/**
 * A `sitecustomize` module, which Python loads from PYTHONPATH as it starts. It listens to pytest
 * and to unittest, on which Django builds, if they are ever imported. Unlike a plugin that is named
 * in a variable, it cannot fail a run whose script has set another PYTHONPATH.
 */
export const PYTHON_LISTENER = String.raw`import os
import sys

RECORDS = os.environ.get("${RECORDS_VARIABLE}")


class Run:
    @staticmethod
    def start():
        return Run() if os.environ.pop("${RECORDS_VARIABLE}", None) else None

    def __init__(self):
        import json, time

        self.dumps, self.open = json.dumps, open
        self.path = "%s/%d-%d" % (RECORDS, time.time() * 1000, os.getpid())
        self.write({})

    def write(self, record):
        try:
            with self.open(self.path, "a") as file:
                file.write(self.dumps(record, separators=(",", ":")) + "\n")
        except OSError:
            pass

    def add(self, titles, file, status):
        self.write({"titles": titles, "file": file, "status": status})

    def end(self, reached_all):
        if reached_all:
            self.write({"end": True})
        os.environ["${RECORDS_VARIABLE}"] = RECORDS


class PytestPlugin:
    """Writes at the end, when no test has the file system patched."""

    def pytest_sessionstart(self, session):
        self.run, self.statuses = Run.start(), {}

    def pytest_collectreport(self, report):
        if not report.passed:
            self.statuses[report.nodeid] = report.outcome

    def pytest_runtest_logreport(self, report):
        counts = report.outcome in ("failed", "skipped") or (report.passed and report.when == "call")
        if counts and self.statuses.get(report.nodeid) != "failed":
            self.statuses[report.nodeid] = report.outcome

    def pytest_sessionfinish(self, session, exitstatus):
        if not self.run:
            return
        root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        for node, status in self.statuses.items():
            path, bracket, parameters = node.partition("[")
            titles = path.split("::")
            titles[-1] += bracket + parameters
            self.run.add(titles[1:], os.path.join(root, titles[0]), status)
        self.run.end(exitstatus in (0, 1, 5) and not (session.shouldfail or session.shouldstop))


def listen_to_pytest(module):
    manager = module.PytestPluginManager
    init = manager.__init__

    def init_and_register(self, *args, **kwargs):
        init(self, *args, **kwargs)
        self.register(PytestPlugin())

    manager.__init__ = init_and_register


def listen_to_unittest(module):
    result = module.TextTestResult
    start_run, start_test, stop_run = result.startTestRun, result.startTest, result.stopTestRun

    def startTestRun(self):
        self._citadel = (Run.start(), [])
        start_run(self)

    def startTest(self, test):
        getattr(self, "_citadel", (None, []))[1].append(describe(test))
        start_test(self, test)

    def stopTestRun(self):
        stop_run(self)
        run, started = getattr(self, "_citadel", (None, []))
        if not run:
            return
        statuses = dict.fromkeys(started, "passed")
        for test, _ in self.skipped + self.expectedFailures:
            if not hasattr(test, "test_case"):
                statuses[describe(test)] = "skipped"
        for test in [test for test, _ in self.failures + self.errors] + self.unexpectedSuccesses:
            statuses[describe(getattr(test, "test_case", test))] = "failed"
        for (name, file), status in statuses.items():
            run.add(name.rsplit(".", 1) if file else [name], file, status)
        run.end(not self.shouldStop)

    def describe(test):
        home = type(test).__module__
        if home.split(".")[0] in ("unittest", "doctest"):
            return test.id(), None
        name = test.id()[len(home) + 1 :] if test.id().startswith(home + ".") else test.id()
        return name, getattr(sys.modules.get(home), "__file__", None)

    result.startTestRun, result.startTest, result.stopTestRun = startTestRun, startTest, stopTestRun


class AfterImport:
    listeners = {"_pytest.config": listen_to_pytest, "unittest.runner": listen_to_unittest}

    def find_spec(self, name, path=None, target=None):
        listen = self.listeners.pop(name, None)
        if not listen:
            return None
        import importlib.util

        spec = importlib.util.find_spec(name)
        if spec and hasattr(spec.loader, "__dict__"):
            execute = spec.loader.exec_module

            def execute_and_listen(module):
                execute(module)
                if module.__name__ == name:
                    listen(module)

            spec.loader.exec_module = execute_and_listen
        return spec


if RECORDS and sys.version_info[0] >= 3:
    sys.meta_path.insert(0, AfterImport())

# This module stands in front of any other of its name, which must still be loaded.
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
`;
