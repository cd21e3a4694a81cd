from fees import fee


def test_no_delay_is_free():
    assert fee(0) == 0
