"""What `dsh-e2e check A B` runs. Its name keeps it out of `dsh-e2e run`."""

import pytest

pytestmark = pytest.mark.e2e


async def test_alone(source, dsh_check):
    await dsh_check(source)
