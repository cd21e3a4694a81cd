class DeskQueue:
    def __init__(self):
        self.waiting = []

    def join(self, name):
        self.waiting.append(name)
        return len(self.waiting)


def serve(names):
    queue = DeskQueue()
    return max(queue.join(name) for name in names)


serve(["a"])
