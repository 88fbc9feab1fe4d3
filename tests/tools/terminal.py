"""Runs a command on a real pty: terminal.py STEP... -- COMMAND...

A step is expect:TEXT, send:TEXT (with backslash escapes), resize:ROWSxCOLUMNS or, last, hang_up:.
Prints all that the terminal showed, and exits as a shell would report the command.
"""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import termios

PATIENCE = 20


class Terminal:
    def __init__(self, command):
        self.shown, self.seen = b"", 0
        self.child, self.master = pty.fork()
        if self.child == 0:
            for number in signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGPIPE:
                signal.signal(number, signal.SIG_DFL)
            os.execvp(command[0], command)

    def give_up(self, why):
        os.kill(self.child, signal.SIGKILL)
        sys.exit(f"{why}; the terminal showed {self.shown!r}")

    def read(self):
        if not select.select([self.master], [], [], PATIENCE)[0]:
            self.give_up("timed out")
        try:
            more = os.read(self.master, 4096)
        except OSError:
            return False
        self.shown += more
        return bool(more)

    def expect(self, text):
        while (at := self.shown.find(text.encode(), self.seen)) < 0:
            if not self.read():
                self.give_up(f"ended before {text!r}")
        self.seen = at + len(text.encode())

    def send(self, text):
        os.write(self.master, text.encode().decode("unicode_escape").encode("latin-1"))

    def resize(self, size):
        rows, columns = map(int, size.split("x"))
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def hang_up(self, _):
        os.close(self.master)
        self.master = None


def main():
    split = sys.argv.index("--")
    terminal = Terminal(sys.argv[split + 1:])
    for step in sys.argv[1:split]:
        action, text = step.split(":", 1)
        getattr(terminal, action)(text)
    while terminal.master is not None and terminal.read():
        pass
    sys.stdout.buffer.write(terminal.shown.replace(b"\r\n", b"\n"))
    status = os.waitstatus_to_exitcode(os.waitpid(terminal.child, 0)[1])
    sys.exit(status if status >= 0 else 128 - status)


main()
