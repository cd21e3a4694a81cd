def serve(names):
    return 0
