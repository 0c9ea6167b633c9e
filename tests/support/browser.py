"""Drives headless Chromium over a pair of pipes, with every host name made unresolvable."""

import fcntl
import json
import os
import signal
import subprocess
import time

FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe",
         "--disable-background-networking", "--disable-component-update", "--disable-extensions",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1200,900"]


class Browser:
    def __init__(self, profile):
        their_input, self._commands = os.pipe()
        self._replies, their_output = os.pipe()

        def as_descriptors_3_and_4():
            spare = [fcntl.fcntl(each, fcntl.F_DUPFD, 10) for each in (their_input, their_output)]
            os.dup2(spare[0], 3)
            os.dup2(spare[1], 4)

        self._process = subprocess.Popen(
            ["chromium", *FLAGS, f"--user-data-dir={profile}", "about:blank"], close_fds=False,
            stderr=subprocess.DEVNULL, preexec_fn=as_descriptors_3_and_4, start_new_session=True)
        os.close(their_input)
        os.close(their_output)
        self._unread, self._session, self.events = b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Log", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._commands)
        os.close(self._replies)

    def _receive(self):
        while b"\0" not in self._unread:
            more = os.read(self._replies, 1 << 20)
            assert more, "Chromium ended"
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self._session}
        os.write(self._commands, json.dumps(request).encode() + b"\0")
        while "id" not in (reply := self._receive()):
            pass
        assert "result" in reply, reply
        return reply["result"]

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while self.evaluate("document.readyState + location") != f"complete{file.as_uri()}":
            time.sleep(0.05)

    def seen(self, method):
        return [each["params"] for each in self.events if each["method"] == method]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        """Of the elements that are not hidden."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             ".filter(each => !each.closest('[hidden]')).map(e => e.textContent)")
