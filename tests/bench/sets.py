"""Finds the workloads that the names on a command line stand for."""

import argparse

import ordinary
import tabulated

SETS = {title: list(suite.workloads) for title, suite in ordinary.SUITES.items()} | {"tabulated": tabulated.WORKLOADS}


def choose(parser: argparse.ArgumentParser, wanted: list[str]) -> dict[str, list[str]]:
    """The workloads of each set that are wanted, by their own name or by the set's."""
    if unknown := set(wanted).difference(SETS, *SETS.values()):
        parser.error(f"no set or workload named {min(unknown)}")
    chosen = {title: [name for name in names if title in wanted or name in wanted] for title, names in SETS.items()}
    return {title: names for title, names in chosen.items() if names}
