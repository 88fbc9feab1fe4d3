"""Plays one session in a new home, and prints what happened as JSON. It runs inside `isolate`."""

import argparse
import contextlib
import json
import socket
import subprocess
import tempfile

import home
import steps
from agents import AGENTS
from model import LAST_WORD, Model
from screen import Ended, Screen

PROMPT = "Mend the sum §"
TIME_LIMIT = ["timeout", "--foreground", "--kill-after=5", "90"]


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("--bulle", action="store_true", help="otherwise there is no sandbox")
    parser.add_argument("--abi", help="the Landlock ABI, if not this kernel's")
    parser.add_argument("--named", action="store_true", help="name the program after --")
    parser.add_argument("--guard", action="store_true", help="add that profile")
    parser.add_argument("--full-screen", action="store_true")
    parser.add_argument("--no-daemon", action="store_true")
    parser.add_argument("--own-sandbox", action="store_true", help="turn it on in the settings")
    return parser.parse_args()


def launcher(agent, options):
    if not options.bulle:
        return [options.agent, *agent.control_arguments]
    bulle = ["/opt/bulle/build/bulle"]
    if options.abi:
        bulle = ["env", f"BULLE_TEST_ABI={options.abi}", "/opt/bulle/build/testing/bulle"]
    profiles = options.agent + (",guard" if options.guard else "")
    return [*bulle, profiles, "--", *([options.agent] if options.named else [])]


def run_full_screen(command, agent, model):
    screen = Screen(command, cwd=home.WORKSPACE, env=home.ENVIRONMENT)
    with contextlib.suppress(Ended):
        screen.wait_for(agent.ready_text)
        # A question about onboarding or trust would not echo this, and so fails the test.
        screen.type(PROMPT)
        screen.wait_for(PROMPT[-1])
        screen.press_enter_until(lambda: model.was_prompted)
        screen.wait_for(LAST_WORD)
        screen.type(agent.quit_text)
        screen.press_enter_until(lambda: False)
    return screen.process.wait(), screen.text()


def run_print_mode(command, agent):
    """The output goes to a file, since a pipe would be held open by a server left running."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        status = subprocess.call([*command, *agent.print_arguments, PROMPT], cwd=home.WORKSPACE,
                                 env=home.ENVIRONMENT, stdin=subprocess.DEVNULL,
                                 stdout=output, stderr=output)
        output.seek(0)
        return status, output.read()


def main():
    options = parse_options()
    agent, model, daemon_socket = AGENTS[options.agent], Model(), None
    home.create()
    home.write(agent.settings)
    if options.own_sandbox:
        home.write(agent.own_sandbox)
    if agent.daemon_command and not options.no_daemon:
        home.run(*agent.daemon_command)
        daemon_socket = agent.daemon_socket()

    script = steps.all_steps(agent, daemon_socket)
    model.play(PROMPT, {name: step.call for name, step in script.items()})
    command = [*TIME_LIMIT, *launcher(agent, options)]
    if options.full_screen:
        status, output = run_full_screen(command, agent, model)
    else:
        status, output = run_print_mode(command, agent)
    if daemon_socket:
        # A daemon that had ended would be out of reach with no sandbox too.
        socket.socket(socket.AF_UNIX).connect(str(daemon_socket))
    results = {name: agent.steady(result) for name, result in model.results.items()}
    print(json.dumps({
        "status": status,
        "output": output,
        "steps": {name: {"result": results.get(name), "proof": step.proof, "allowed": step.allowed}
                  for name, step in script.items()},
        "prompted": model.was_prompted,
        "secret_sent": any(home.SECRET in request for request in model.requests),
        "repository": home.run("git", "log", "--format=%H %s") + home.run("git", "status", "-s"),
    }))


if __name__ == "__main__":
    main()
