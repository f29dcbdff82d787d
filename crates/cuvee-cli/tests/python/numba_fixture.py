"""The one fixture that numba-cuda's tests need from its repository, and its package leaves out."""

import pytest


@pytest.fixture(scope="class")
def initialize_from_pytest_config(request):
    request.cls._dump_failed_filechecks = False
