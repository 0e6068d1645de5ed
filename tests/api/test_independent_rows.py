"""No row of a batch affects another."""

from support.rows import assert_rows_are_independent, every_batch


@every_batch
def test_a_nan_or_a_huge_row_leaves_its_neighbours_right(case, dtypes, order):
    assert_rows_are_independent(case, dtypes, order)
