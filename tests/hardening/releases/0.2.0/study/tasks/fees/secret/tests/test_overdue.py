from fees import fee


def test_each_day_costs_15():
    assert [fee(1), fee(7)] == [15, 105]
