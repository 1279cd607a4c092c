"""Keeps a job in the middle of its work for as long as a test needs."""

import re
import threading


class Hold:
    """The next matching request takes effect, but its answer waits for `release`. Other requests go on."""

    def __init__(self, github, method, pattern):
        self.reached, self._released = threading.Event(), threading.Event()
        handler = github._servers[0].RequestHandlerClass
        send_response = handler.send_response

        def send_when_released(request, status):
            if request.command == method and re.search(pattern, request.path) and not self.reached.is_set():
                self.reached.set()
                self._released.wait(60)
            send_response(request, status)

        handler.send_response = send_when_released

    def release(self):
        self._released.set()
