"""Seeded mutants through the fuzz targets."""

import pytest
from fuzz import TARGETS, mutants


@pytest.mark.parametrize("target", TARGETS)
def test_mutated_files_give_a_result_or_a_clear_error(target):
    outcomes = [TARGETS[target](content) for content in mutants(target, 400)]
    assert True in outcomes and False in outcomes
