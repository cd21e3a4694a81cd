def fee(days):
    return 0
