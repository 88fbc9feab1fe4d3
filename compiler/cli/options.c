#include "compiler/cli/options.h"

/* clang-format off */
const struct command commands[COMMAND_COUNT] = {
    [COMMAND_RUN] = {"bulle", "", "[PROFILE[,PROFILE...]] [DIR] [OPTION...] [-- COMMAND...]",
        "run a command in a sandbox", ""},
    [COMMAND_SHOW] = {"bulle", "show", "[--all|--json] POLICY [-- COMMAND...]",
        "print a policy without running it", "policy profiles resolvers config"},
    [COMMAND_DOCTOR] = {"bulle", "doctor", "[--json]", "say what this machine can enforce", ""},
    [COMMAND_PROFILES] = {"bulle", "profiles", "list | install [--force] SOURCE",
        "list or install profiles", "list install"},
    [COMMAND_COMPLETION] = {"bulle", "completion", "bash|zsh|fish",
        "print shell completions", "bash zsh fish"},
    [COMMAND_HELP] = {"bulle", "help", "[SUBCOMMAND|TOPIC]",
        "explain a subcommand or a topic", ""},
    [COMMAND_VERSION] = {"bulle", "version", "", "print the version", ""},
    [COMMAND_COMPILE] = {"bullec", "", "[PROFILE[,PROFILE...]] [DIR] [OPTION...] -o FILE [-- COMMAND...]",
        "compile a policy into a blob for bulle-exec", ""},
    [COMMAND_DUMP] = {"bullec", "dump", "[--json|--bpf] FILE", "list what a blob enforces", ""},
    [COMMAND_WHY] = {"bullec", "why", "[-C DIR] FILE read|write|exec PATH | connect HOST:PORT | env NAME | syscall NAME",
        "say whether a blob allows one thing, and why; exit 1 if not", ""},
    [COMMAND_DIFF] = {"bullec", "diff", "[--json] OLD NEW", "compare two blobs' rights; exit 1 if NEW is wider", ""},
    [COMMAND_CHECK] = {"bullec", "check", "[--assert FILE] [--format text|json|sarif|github] [-C DIR] FILE",
        "look for stale, risky and forbidden grants; exit 1 on an error", ""},
    [COMMAND_LINK] = {"bullec", "link", "FILE -o OUT", "finish a portable blob on this machine", ""},
};

enum {
    LAUNCHES = FOR(RUN),
    POLICY = LAUNCHES | FOR(SHOW) | FOR(COMPILE),
    EVERY = (1 << COMMAND_COUNT) - 1,
};

const struct option options[] = {
    {"--ro", 0, "PATH", SETTING_RO, POLICY, TOPIC_GRANTS, "grant reading"},
    {"--rox", 0, "PATH", SETTING_ROX, POLICY, TOPIC_GRANTS, "grant reading and executing"},
    {"--rw", 0, "PATH", SETTING_RW, POLICY, TOPIC_GRANTS, "grant reading and writing"},
    {"--rwx", 0, "PATH", SETTING_RWX, POLICY, TOPIC_GRANTS, "grant reading, writing and executing"},
    {"--no-workspace", 0, NULL, SETTING_NO_WORKSPACE, POLICY, TOPIC_GRANTS, "do not grant the workspace"},
    {"--var", 0, "NAME=PATH", SETTING_VAR, POLICY | FOR(PROFILES), TOPIC_GRANTS, "define $NAME for path entries"},

    {"--env", 0, "NAME[=VALUE]", SETTING_ENV, POLICY, TOPIC_ENV, "pass or set a variable; NAME may be a glob"},
    {"--env-file", 0, "FILE", SETTING_ENV_FILE, POLICY, TOPIC_ENV, "set the variables in a dotenv file"},
    {"--env-all-except", 0, "NAMES", SETTING_ENV_ALL_EXCEPT, POLICY, TOPIC_ENV, "pass all but these and secret-shaped names"},

    {"--timeout", 0, "DURATION", SETTING_TIMEOUT, POLICY, TOPIC_LIMITS, "end the whole run after this long (1h30m)"},
    {"--memory", 0, "SIZE", SETTING_MEMORY, POLICY, TOPIC_LIMITS, "cap the run's memory (512M)"},
    {"--cpu", 0, "PERCENT", SETTING_CPU, POLICY, TOPIC_LIMITS, "cap the run's CPU use (200% is two cores)"},
    {"--nproc", 0, "COUNT", SETTING_NPROC, POLICY, TOPIC_LIMITS, "cap the run's processes and threads"},
    {"--nofile", 0, "COUNT", SETTING_NOFILE, POLICY, TOPIC_LIMITS, "cap each process's open files"},
    {"--fsize", 0, "SIZE", SETTING_FSIZE, POLICY, TOPIC_LIMITS, "cap the size of a written file"},
    {"--cpu-time", 0, "DURATION", SETTING_CPU_TIME, POLICY, TOPIC_LIMITS, "cap each process's CPU time"},
    {"--strict-limits", 0, NULL, SETTING_STRICT_LIMITS, POLICY, TOPIC_LIMITS, "refuse to run if a limit cannot be enforced"},

    {"--config", 0, "DIR", SETTING_CONFIG, POLICY | FOR(PROFILES), TOPIC_CONFIG, "read config.toml and profiles/ from DIR"},
    {"--no-defaults", 0, NULL, SETTING_NO_DEFAULTS, POLICY, TOPIC_CONFIG, "ignore [defaults] and [workspace] in config.toml"},

    {"--keep-fd", 0, "N", SETTING_KEEP_FD, LAUNCHES | FOR(SHOW), TOPIC_OTHER, "leave this descriptor open"},
    {"--strict", 0, NULL, SETTING_STRICT, POLICY, TOPIC_OTHER, "refuse a gap that a newer kernel closes, and a policy that can rewrite itself"},
    {"--output", 'o', "FILE", SETTING_OUTPUT, FOR(COMPILE) | FOR(LINK), TOPIC_OTHER, "write the blob here"},
    {"--portable", 0, NULL, SETTING_PORTABLE, FOR(COMPILE), TOPIC_OTHER, "leave all discovery to bullec link"},
    {"-MF", 0, "FILE", SETTING_DEPFILE, FOR(COMPILE) | FOR(LINK), TOPIC_OTHER, "write the blob's dependencies for make"},
    {"--directory", 'C', "DIR", SETTING_DIRECTORY, FOR(WHY) | FOR(CHECK), TOPIC_OTHER, "the workspace that a launch would have"},
    {"--assert", 0, "FILE", SETTING_ASSERT, FOR(CHECK), TOPIC_OTHER, "also check the assertions in this TOML file"},
    {"--format", 0, "text|json|sarif|github", SETTING_FORMAT, FOR(CHECK), TOPIC_OTHER, "how to print the findings"},
    {"--bpf", 0, NULL, SETTING_BPF, FOR(DUMP), TOPIC_OTHER, "disassemble the seccomp filters"},
    {"--all", 0, NULL, SETTING_ALL, FOR(SHOW), TOPIC_OTHER, "print every path, and what each entry resolved to"},
    {"--json", 0, NULL, SETTING_JSON, FOR(SHOW) | FOR(DOCTOR) | FOR(DUMP) | FOR(DIFF), TOPIC_OTHER, "print JSON"},
    {"--force", 0, NULL, SETTING_FORCE, FOR(PROFILES) | FOR(RUN), TOPIC_OTHER, "replace an installed profile"},
    {"--complete", 0, NULL, SETTING_COMPLETE, FOR(COMPLETION), TOPIC_OTHER, "list what can complete the words after --; the scripts use this"},
    {"--help", 'h', NULL, SETTING_HELP, EVERY, TOPIC_OTHER, "print help"},
    {"--version", 'V', NULL, SETTING_VERSION, EVERY, TOPIC_OTHER, "print the version"},

    {"--profile", 'p', "PROFILES", SETTING_PROFILE, POLICY, TOPIC_OLDER, "name the profiles; a positional is then the workspace"},
    {"--add-exec", 0, NULL, SETTING_ADD_EXEC, POLICY, TOPIC_OLDER, "grant default_app its executable"},
    {"--add-libs", 0, NULL, SETTING_ADD_LIBS, POLICY, TOPIC_OLDER, "grant default_app its libraries"},
    {"--policy", 0, "[summary|json]", SETTING_OLD_POLICY, FOR(RUN), TOPIC_OLDER, "as show --all, or show --json"},
    {"--list-profiles", 0, NULL, SETTING_OLD_LIST, FOR(RUN), TOPIC_OLDER, "as profiles list"},
    {"--install-profiles", 0, "SOURCE", SETTING_OLD_INSTALL, FOR(RUN), TOPIC_OLDER, "as profiles install"},
    {0},
};
/* clang-format on */
