class Queue:
    def __init__(self):
        self.waiting = []

    def join(self, name):
        self.waiting.append(name)
        return len(self.waiting)
