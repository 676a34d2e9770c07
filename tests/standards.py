"""Other programs' verdicts on our files."""

from compliance_checker.suite import CheckSuite


def cf_problems(path):
    """All that the IOOS checker finds, down to its suggestions."""
    suite = CheckSuite()
    suite.load_all_available_checkers()
    with suite.load_dataset(str(path)) as dataset:
        ((results, crashes),) = suite.run_all(dataset, ["cf:1.8"]).values()
    assert results
    failed = [result for result in results if result.value[0] != result.value[1]]
    return [*crashes, *((result.name, result.msgs) for result in failed)]
