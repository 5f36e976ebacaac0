"""Test reports as JUnit XML, which CI services display."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from hookwright.workbench.testing.suite import Report

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(reports: Sequence[Report]) -> bytes:
    """One suite with a test case for each report."""
    totals = {
        "tests": str(len(reports)),
        "failures": str(sum(bool(report.failures) for report in reports)),
        "errors": "0",
        "time": f"{sum(report.seconds for report in reports):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name="hookwright")
    for case, failures, trial, seconds in reports:
        place = {"classname": f"hookwright.{case.table.name}", "file": case.table.path}
        element = ElementTree.SubElement(
            suite, "testcase", place, name=case.name, line=str(case.table.line()), time=f"{seconds:.3f}"
        )
        if failures:
            failure = ElementTree.SubElement(element, "failure", message="; ".join(failures))
            failure.text = "\n".join([*failures, "", *map(str, trial.trace() if trial else ())])
    text = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{_NOT_IN_XML.sub("?", text)}\n'.encode()
