from kit.queue import Queue


def serve(names):
    queue = Queue()
    return max(queue.join(name) for name in names)


serve(["a"])
