from tests.support.studies import regression_verdicts


def test_regression_tells_rises_from_noise():
    expected = {"harmless": "pass", "one work +30": "fail", "overall +5": "fail"}
    assert regression_verdicts(seed=1) == expected
