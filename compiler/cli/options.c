#include "compiler/cli/options.h"

/* clang-format off */
const struct command commands[COMMAND_COUNT] = {
    [COMMAND_RUN] = {"bulle", "", "[PROFILE[,PROFILE...]] [DIR] [OPTION...] [-- COMMAND...]",
        "run a command in a sandbox", ""},
    [COMMAND_SHOW] = {"bulle", "show", "[--all|--json] POLICY [-- COMMAND...]",
        "print a policy without running it", "policy profiles resolvers config"},
    [COMMAND_TRACE] = {"bulle", "trace", "POLICY [--json] [--suggest FILE] [-- COMMAND...] | --blob FILE [-- COMMAND...]",
        "run a command, and say what the sandbox refused", ""},
    [COMMAND_SCRATCH] = {"bulle", "scratch", "POLICY [-- COMMAND...] | list | diff|pull|undo|wipe|shell [ID]",
        "run in a disposable clone of the workspace, and review the changes", "list diff pull undo wipe shell"},
    [COMMAND_GATE] = {"bulle", "gate", "POLICY [--check] -- COMMAND... | POLICY --serve | POLICY --hook claude-code",
        "decide whether an action needs approval, ask, and run it", ""},
    [COMMAND_BUBBLE] = {"bulle", "bubble", "[PATH...] [-c CONF] [-b PROGRAM] [-S] [-D] [-- ARGS...]",
        "run in a bubble, from a bubble-agent configuration", ""},
    [COMMAND_DOCTOR] = {"bulle", "doctor", "[--json]", "say what this machine can enforce", ""},
    [COMMAND_CLEAN] = {"bulle", "clean", "[--json] | NAME... | --all",
        "list or remove kept homes and temporary directories", ""},
    [COMMAND_PROFILES] = {"bulle", "profiles", "list | install [--force] SOURCE",
        "list or install profiles", "list install"},
    [COMMAND_COMPLETION] = {"bulle", "completion", "bash|zsh|fish",
        "print shell completions", "bash zsh fish"},
    [COMMAND_HELP] = {"bulle", "help", "[SUBCOMMAND|TOPIC]",
        "explain a subcommand or a topic", ""},
    [COMMAND_VERSION] = {"bulle", "version", "", "print the version", ""},
    [COMMAND_COMPILE] = {"bullec", "", "[PROFILE[,PROFILE...]] [DIR] [OPTION...] -o FILE [-- COMMAND...]",
        "compile a policy into a blob for bulle-exec", ""},
    [COMMAND_DUMP] = {"bullec", "dump", "[--json|--bpf|--sbpl] FILE", "list what a blob enforces", ""},
    [COMMAND_WHY] = {"bullec", "why", "[-C DIR] FILE read|write|exec PATH | connect HOST:PORT | env NAME | syscall NAME",
        "say whether a blob allows one thing, and why; exit 1 if not", ""},
    [COMMAND_DIFF] = {"bullec", "diff", "[--json] OLD NEW", "compare two blobs' rights; exit 1 if NEW is wider", ""},
    [COMMAND_CHECK] = {"bullec", "check", "[--assert FILE] [--format text|json|sarif|github] [-C DIR] FILE",
        "look for stale, risky and forbidden grants; exit 1 on an error", ""},
    [COMMAND_LINK] = {"bullec", "link", "FILE -o OUT", "finish a portable blob on this machine", ""},
};

enum {
    LAUNCHES = FOR(RUN) | FOR(TRACE) | FOR(SCRATCH) | FOR(GATE),
    POLICY = LAUNCHES | FOR(SHOW) | FOR(COMPILE),
    NARROWS = POLICY | FOR(BUBBLE),
    EVERY = (1 << COMMAND_COUNT) - 1,
};

#define KEY(name) OPTION_POLICY_KEY, SETTING_##name
#define ID(name) OPTION_##name, SETTING_KEY_COUNT

const struct option options[] = {
    {"--ro", 0, "PATH", KEY(RO), POLICY, TOPIC_GRANTS, "grant reading"},
    {"--rox", 0, "PATH", KEY(ROX), POLICY, TOPIC_GRANTS, "grant reading and executing"},
    {"--rw", 0, "PATH", KEY(RW), POLICY, TOPIC_GRANTS, "grant reading and writing"},
    {"--rwx", 0, "PATH", KEY(RWX), POLICY, TOPIC_GRANTS, "grant reading, writing and executing"},
    {"--no-workspace", 0, NULL, KEY(NO_WORKSPACE), POLICY, TOPIC_GRANTS, "do not grant the workspace"},
    {"--protect", 0, "PATH", KEY(PROTECT), NARROWS, TOPIC_GRANTS, "keep a path inside a write grant read-only"},
    {"--hide", 0, "PATH", KEY(HIDE), NARROWS, TOPIC_GRANTS, "keep a path inside a grant unreadable"},
    {"--private", 0, "[true|false|preferred]", KEY(PRIVATE), POLICY, TOPIC_GRANTS, "show only what is granted, with a /tmp and a home of its own"},
    {"--var", 0, "NAME=PATH", KEY(VAR), POLICY | FOR(PROFILES), TOPIC_GRANTS, "define $NAME for path entries"},

    {"--sandbox", 's', "read-only|workspace-write|danger-full-access|external-sandbox", KEY(SANDBOX), POLICY, TOPIC_MODES, "start from a mode"},
    {"--add-dir", 0, "DIR", KEY(ADD_DIR), POLICY, TOPIC_MODES, "one more writable directory, with its .git protected"},
    {"--allow-git-writes", 0, NULL, KEY(ALLOW_GIT_WRITES), POLICY, TOPIC_MODES, "do not protect .git in workspace-write"},
    {"--full-auto", 0, NULL, ID(FULL_AUTO), POLICY, TOPIC_MODES, "deprecated: --sandbox workspace-write"},
    {"--dangerously-bypass-approvals-and-sandbox", 0, NULL, ID(BYPASS), POLICY, TOPIC_MODES, "grant everything, and never ask"},
    {"--yolo", 0, NULL, ID(YOLO), POLICY, TOPIC_MODES, "the same"},

    {"--allow-host", 0, "HOST[:PORT]", KEY(ALLOW_HOST), NARROWS, TOPIC_NETWORK, "reach only this host, through a proxy"},
    {"--connect-port", 0, "N", KEY(CONNECT_PORT), NARROWS, TOPIC_NETWORK, "connect only to this TCP port"},
    {"--bind-port", 0, "N", KEY(BIND_PORT), NARROWS, TOPIC_NETWORK, "listen only on this TCP port"},
    {"--unix", 0, "PATH", KEY(UNIX), NARROWS, TOPIC_NETWORK, "connect only to this Unix socket"},

    {"--env", 0, "NAME[=VALUE]", KEY(ENV), POLICY, TOPIC_ENV, "pass or set a variable; NAME may be a glob"},
    {"--env-file", 0, "FILE", KEY(ENV_FILE), POLICY, TOPIC_ENV, "set the variables in a dotenv file"},
    {"--env-all-except", 0, "NAMES", KEY(ENV_ALL_EXCEPT), POLICY, TOPIC_ENV, "pass all but these and secret-shaped names"},

    {"--timeout", 0, "DURATION", KEY(TIMEOUT), NARROWS, TOPIC_LIMITS, "end the whole run after this long (1h30m)"},
    {"--memory", 0, "SIZE", KEY(MEMORY), NARROWS, TOPIC_LIMITS, "cap the run's memory (512M)"},
    {"--cpu", 0, "PERCENT", KEY(CPU), NARROWS, TOPIC_LIMITS, "cap the run's CPU use (200% is two cores)"},
    {"--nproc", 0, "COUNT", KEY(NPROC), NARROWS, TOPIC_LIMITS, "cap the run's processes and threads"},
    {"--nofile", 0, "COUNT", KEY(NOFILE), NARROWS, TOPIC_LIMITS, "cap each process's open files"},
    {"--fsize", 0, "SIZE", KEY(FSIZE), NARROWS, TOPIC_LIMITS, "cap the size of a written file"},
    {"--cpu-time", 0, "DURATION", KEY(CPU_TIME), NARROWS, TOPIC_LIMITS, "cap each process's CPU time"},
    {"--strict-limits", 0, NULL, KEY(STRICT_LIMITS), NARROWS, TOPIC_LIMITS, "refuse to run if a limit cannot be enforced"},

    {"--config", 0, "DIR", ID(CONFIG), POLICY | FOR(PROFILES), TOPIC_CONFIG, "read config.toml and profiles/ from DIR"},
    {"--set", 'c', "KEY=VALUE", ID(OVERRIDE), POLICY, TOPIC_CONFIG, "set a key of [defaults] for this run"},
    {"--no-defaults", 0, NULL, ID(NO_DEFAULTS), NARROWS, TOPIC_CONFIG, "ignore [defaults] and [workspace] in config.toml"},

    {"--ask-for-approval", 'a', "untrusted|on-request|granular|never", KEY(APPROVAL_POLICY), FOR(GATE), TOPIC_APPROVALS, "when to ask"},
    {"--approval-mode", 0, "plan|ask|auto-edit|yolo", KEY(APPROVAL_MODE), FOR(GATE), TOPIC_APPROVALS, "which kinds of action go ahead"},
    {"--auto-approve", 0, NULL, KEY(AUTO_APPROVE), FOR(GATE), TOPIC_APPROVALS, "answer every question with yes"},
    {"--request-approval", 0, NULL, ID(REQUEST_APPROVAL), FOR(GATE), TOPIC_APPROVALS, "the caller wants this command approved"},
    {"--rules", 0, "FILE", ID(RULES), FOR(GATE), TOPIC_APPROVALS, "also read this .rules file"},
    {"--ignore-rules", 0, NULL, ID(IGNORE_RULES), FOR(GATE), TOPIC_APPROVALS, "skip the user's and the project's rules"},
    {"--check", 0, NULL, ID(CHECK), FOR(GATE), TOPIC_APPROVALS, "print the decision as JSON, and run nothing"},
    {"--serve", 0, NULL, ID(SERVE), FOR(GATE), TOPIC_APPROVALS, "take requests as JSON lines"},
    {"--hook", 0, "claude-code", ID(HOOK), FOR(GATE), TOPIC_APPROVALS, "answer one PreToolUse event"},
    {"--log", 0, "FILE", ID(LOG), FOR(GATE), TOPIC_APPROVALS, "append each decision as a JSON line"},

    {"--keep-fd", 0, "N", ID(KEEP_FD), LAUNCHES | FOR(SHOW) | FOR(BUBBLE), TOPIC_OTHER, "leave this descriptor open"},
    {"--strict", 0, NULL, ID(STRICT), NARROWS, TOPIC_OTHER, "refuse a gap that a newer kernel closes, and a policy that can rewrite itself"},
    {"--output", 'o', "FILE", ID(OUTPUT), FOR(COMPILE) | FOR(LINK), TOPIC_OTHER, "write the blob here"},
    {"--output", 'o', "FILE", ID(OUTPUT), FOR(TRACE), TOPIC_OTHER, "write the report here"},
    {"--blob", 0, "FILE", ID(BLOB), FOR(TRACE), TOPIC_OTHER, "run under this blob"},
    {"--suggest", 0, "FILE", ID(SUGGEST), FOR(TRACE), TOPIC_OTHER, "write a profile that grants what was refused"},
    {"--scratch", 0, NULL, ID(SCRATCH), FOR(RUN), TOPIC_OTHER, "as bulle scratch"},
    {"--scratch-keep", 0, NULL, ID(SCRATCH_KEEP), FOR(RUN) | FOR(SCRATCH), TOPIC_OTHER, "run in a scratch, and keep it without asking"},
    {"--carry", 0, "PATH", ID(CARRY), FOR(RUN) | FOR(SCRATCH), TOPIC_OTHER, "copy this into the scratch, though git ignores it"},
    {"--bubble", 0, "CONF", ID(BUBBLE), FOR(COMPILE) | FOR(SHOW), TOPIC_OTHER, "start from a bubble-agent configuration; positionals are folders"},
    {"--config", 'c', "CONF", ID(BUBBLE), FOR(BUBBLE), TOPIC_OTHER, "the bubble-agent configuration"},
    {"--bin", 'b', "PROGRAM", ID(BIN), FOR(BUBBLE), TOPIC_OTHER, "the program to run, instead of opencode"},
    {"--no-symlink", 'S', NULL, ID(NO_SYMLINKS), FOR(BUBBLE) | FOR(COMPILE) | FOR(SHOW), TOPIC_OTHER, "do not link a .code-workspace's folders under ~/workspace"},
    {"--dry-run", 'D', NULL, ID(DRY_RUN), FOR(BUBBLE), TOPIC_OTHER, "print the plan, and run nothing"},
    {"--target", 0, "linux-x86_64|linux-aarch64|macos", ID(TARGET), FOR(COMPILE) | FOR(SHOW), TOPIC_OTHER, "the system that will run it"},
    {"--portable", 0, NULL, ID(PORTABLE), FOR(COMPILE), TOPIC_OTHER, "leave all discovery to bullec link"},
    {"-MF", 0, "FILE", ID(DEPFILE), FOR(COMPILE) | FOR(LINK), TOPIC_OTHER, "write the blob's dependencies for make"},
    {"--directory", 'C', "DIR", ID(DIRECTORY), FOR(WHY) | FOR(CHECK) | FOR(TRACE), TOPIC_OTHER, "the workspace that a launch would have"},
    {"--assert", 0, "FILE", ID(ASSERT), FOR(CHECK), TOPIC_OTHER, "also check the assertions in this TOML file"},
    {"--format", 0, "text|json|sarif|github", ID(FORMAT), FOR(CHECK), TOPIC_OTHER, "how to print the findings"},
    {"--sbpl", 0, NULL, ID(SBPL), FOR(DUMP), TOPIC_OTHER, "print the Seatbelt profile"},
    {"--bpf", 0, NULL, ID(BPF), FOR(DUMP), TOPIC_OTHER, "disassemble the seccomp filters"},
    {"--all", 0, NULL, ID(ALL), FOR(SHOW), TOPIC_OTHER, "print every path, and what each entry resolved to"},
    {"--all", 0, NULL, ID(ALL), FOR(CLEAN), TOPIC_OTHER, "remove all that are not in use"},
    {"--json", 0, NULL, ID(JSON), FOR(CLEAN) | FOR(SHOW) | FOR(TRACE) | FOR(DOCTOR) | FOR(DUMP) | FOR(DIFF), TOPIC_OTHER, "print JSON"},
    {"--force", 0, NULL, ID(FORCE), FOR(PROFILES) | FOR(RUN), TOPIC_OTHER, "replace an installed profile"},
    {"--complete", 0, NULL, ID(COMPLETE), FOR(COMPLETION), TOPIC_OTHER, "list what can complete the words after --; the scripts use this"},
    {"--help", 'h', NULL, ID(HELP), EVERY, TOPIC_OTHER, "print help"},
    {"--version", 'V', NULL, ID(VERSION), EVERY, TOPIC_OTHER, "print the version"},

    {"--profile", 'p', "PROFILES", KEY(PROFILE), POLICY, TOPIC_OLDER, "name the profiles; a positional is then the workspace"},
    {"--add-exec", 0, NULL, KEY(ADD_EXEC), POLICY, TOPIC_OLDER, "grant default_app its executable"},
    {"--add-libs", 0, NULL, KEY(ADD_LIBS), POLICY, TOPIC_OLDER, "grant default_app its libraries"},
    {"--policy", 0, "[summary|json]", ID(OLD_POLICY), FOR(RUN), TOPIC_OLDER, "as show --all, or show --json"},
    {"--list-profiles", 0, NULL, ID(OLD_LIST), FOR(RUN), TOPIC_OLDER, "as profiles list"},
    {"--install-profiles", 0, "SOURCE", ID(OLD_INSTALL), FOR(RUN), TOPIC_OLDER, "as profiles install"},
    {0},
};
/* clang-format on */

bool option_shapes_policy(const struct option *option)
{
    return option->id == OPTION_POLICY_KEY || option->id == OPTION_OVERRIDE ||
           option->id == OPTION_FULL_AUTO || option->id == OPTION_BYPASS ||
           option->id == OPTION_YOLO;
}
