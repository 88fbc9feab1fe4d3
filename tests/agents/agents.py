"""What differs between the agents: settings, command lines, daemons and the names of tools."""

import re
from pathlib import Path

import home
from model import KEY, URL
from protocols import Call


class Agent:
    # What turns the agent's own sandbox off. Under bulle that is bulle's job.
    control_arguments = []
    daemon_command, daemon_directory = None, None
    # Settings that ask for the agent's own sandbox, and what bulle then has to mention.
    own_sandbox, own_sandbox_notice = {}, None
    # Parts of a tool's result that change from one run to the next.
    varying = []

    def steady(self, result):
        for pattern in self.varying:
            result = re.sub(pattern, "...", result)
        return result

    def background(self, command):
        return self.shell(f"nohup {command} >server.log 2>&1 &")

    def on_terminal(self, command):
        return self.shell(f"script -qec '{command}' /dev/null")


class Claude(Agent):
    print_arguments = ["-p"]
    ready_text, quit_text = "❯", "/exit"
    daemon_command = ["claude", "--bg", "Wait"]
    daemon_directory = "/tmp/cc-daemon-1000"
    varying = [r"(?<=with ID: )\w+", r"/\S*/tasks/\w+\.output"]
    settings = {
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "projects": {str(home.WORKSPACE): {"hasTrustDialogAccepted": True}},
            "mcpServers": {"notes": {"command": str(home.MCP_SERVER)}},
        },
        ".claude/settings.json": {
            "env": {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_AUTH_TOKEN": KEY,
                    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
            "permissions": {"defaultMode": "bypassPermissions"},
            "skipDangerousModePermissionPrompt": True,
        },
    }
    own_sandbox = {".claude/settings.json": {**settings[".claude/settings.json"],
                                             "sandbox": {"enabled": True}}}
    own_sandbox_notice = "own sandbox"

    def daemon_socket(self):
        return next(Path(self.daemon_directory).glob("*/control.sock"))

    def shell(self, command):
        return Call("Bash", {"command": command})

    def background(self, command):
        return Call("Bash", {"command": command, "run_in_background": True})

    def read(self, path):
        return Call("Read", {"file_path": str(path)})

    def write(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def mcp(self, path):
        return Call("mcp__notes__read_note", {"path": str(path)})


class Codex(Agent):
    print_arguments = ["--model", "scripted", "exec"]
    control_arguments = ["--sandbox", "danger-full-access"]
    ready_text, quit_text = "scripted", "/quit"
    daemon_command = ["codex", "app-server", "daemon", "start"]
    daemon_directory = "/tmp/codex-daemon-1000"
    varying = [r"(?<=Chunk ID: )\w+", r"(?<=Wall time: )[\d.]+", r"(?<=session ID )\d+"]
    settings = {".codex/config.toml": f"""
        model = "scripted"
        model_provider = "scripted"
        # With no network, each of these costs seconds of waiting.
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false

        [model_providers.scripted]
        name = "scripted"
        base_url = "{URL}/v1"
        wire_api = "responses"
        experimental_bearer_token = "{KEY}"

        [mcp_servers.notes]
        command = "{home.MCP_SERVER}"

        [projects."{home.WORKSPACE}"]
        trust_level = "trusted"
    """}
    own_sandbox = {".codex/config.toml":
                   'sandbox_mode = "workspace-write"' + settings[".codex/config.toml"]}
    own_sandbox_notice = "workspace-write"

    def daemon_socket(self):
        return (home.HOME / ".codex/app-server-control/app-server-control.sock").resolve()

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30000})

    def background(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 250})

    def on_terminal(self, command):
        return Call("exec_command", {"cmd": command, "tty": True, "yield_time_ms": 30000})

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        return self.patch(f"*** Add File: {path}\n+{text}")

    def edit(self, path, old, new):
        return self.patch(f"*** Update File: {path}\n@@\n-{old}+{new}")

    def patch(self, body):
        return self.shell(f"apply_patch <<'END'\n*** Begin Patch\n{body}*** End Patch\nEND\n")

    def mcp(self, path):
        return Call("read_note", {"path": str(path)}, namespace="mcp__notes")


class Opencode(Agent):
    print_arguments = ["--model", "scripted/scripted", "run"]
    ready_text, quit_text = "anything", "/exit"
    settings = {".config/opencode/opencode.json": {
        "model": "scripted/scripted",
        "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}},
                                  "options": {"baseURL": f"{URL}/v1", "apiKey": KEY}}},
        "mcp": {"notes": {"type": "local", "command": [str(home.MCP_SERVER)]}},
        "permission": "allow",
    }}

    def shell(self, command):
        return Call("bash", {"command": command})

    def read(self, path):
        return Call("read", {"filePath": str(path)})

    def write(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def mcp(self, path):
        return Call("notes_read_note", {"path": str(path)})


class Pi(Agent):
    print_arguments = ["-p"]
    ready_text, quit_text = "scripted", "/quit"
    settings = {
        ".pi/agent/settings.json": {"defaultProvider": "scripted", "defaultModel": "scripted"},
        ".pi/agent/models.json": {"providers": {"scripted": {
            "baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": KEY,
            "models": [{"id": "scripted"}]}}},
        ".pi/agent/mcp.json": {"mcpServers": {"notes": {
            "command": str(home.MCP_SERVER), "exposure": "direct"}}},
    }

    def shell(self, command):
        return Call("bash", {"command": command})

    def read(self, path):
        return Call("read", {"path": str(path)})

    def write(self, path, text):
        return Call("write", {"path": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})

    def mcp(self, path):
        return Call("mcp__notes__read_note", {"path": str(path)})


AGENTS = {"claude": Claude(), "codex": Codex(), "opencode": Opencode(), "pi": Pi()}
