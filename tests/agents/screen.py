"""Types into a full-screen program on a pty."""

import os
import pty
import re
import select
import subprocess
import termios
import time

ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|[]P_].*?(\x07|\x1b\\)|[ -/]*[0-~])")
# Enter that comes soon after other keys is taken as part of a paste.
PAUSE_BEFORE_ENTER = 0.3
LONGEST_SILENCE = 30


class Ended(Exception):
    pass


class Screen:
    def __init__(self, command, **options):
        self.master, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (40, 120))
        self.shown, self.last_drawn = b"", time.monotonic()
        self.process = subprocess.Popen(command, preexec_fn=lambda: os.login_tty(terminal),
                                        **options)
        os.close(terminal)

    def read(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            has_ended = self.process.poll() is not None
            try:
                if select.select([self.master], [], [], left)[0]:
                    self.shown += os.read(self.master, 65536)
                    self.last_drawn = time.monotonic()
                elif has_ended:
                    raise Ended
            except OSError:
                raise Ended

    def text(self):
        return " ".join(ESCAPE.sub(" ", self.shown.decode(errors="replace")).split())

    def wait_for(self, text):
        while text not in self.text():
            if time.monotonic() > self.last_drawn + LONGEST_SILENCE:
                self.process.terminate()
            self.read(0.1)

    def type(self, text):
        os.write(self.master, text.encode())

    def press_enter_until(self, condition):
        """A program that is still starting, or still drawing its answer, ignores the key."""
        self.read(PAUSE_BEFORE_ENTER)
        while not condition():
            self.type("\r")
            self.read(1)
