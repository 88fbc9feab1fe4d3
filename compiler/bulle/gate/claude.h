/* The gate inside Claude Code. The hook (claude_hook.c) judges each tool call, and puts a line
 * before each shell command that runs it through "bulle gate --confine" (claude_confine.c). */
#pragma once

#include "compiler/bulle/gate/gate.h"

/* claude_tools.c */
struct tool_call {
    const char *tool, *directory;
    json_t *input;
};

/* Whether it acts only inside Claude Code, and so is none of our business. */
bool claude_tool_is_internal(const struct tool_call *call);
/* False after an error. */
bool claude_tool_describe(struct host *host, const struct tool_call *call, struct action *action);

/* claude_line.c: what a rewritten command says of the Claude Code session that it belongs to. */
struct claude_command {
    const char *project;
    const char *transcript; /* "" if it is not known */
    const char *script;
};

/* "/usr/bin/bulle gate OPTION POLICY", with the options that `is_wanted` accepts. */
const char *claude_line_for(struct host *host, const struct command_line *line, const char *option,
                            bool (*is_wanted)(const struct option *option));
const char *claude_line_rewrite(struct host *host, const struct command_line *line,
                                const struct claude_command *command);
bool claude_line_read(struct host *host, const struct command_line *line,
                      struct claude_command *command);
/* The rules under "allow" with which Claude Code judges a rewritten command as the original. */
text_list claude_line_allow_rules(struct host *host, const struct command_line *line);
/* Whether the model wrote such a line itself, however quoted. Those rules would let it through. */
bool claude_line_is_in(struct arena *arena, const char *script);
bool claude_line_refuse_secrets(struct host *host, const struct policy_request *request);

/* claude_files.c */
enum claude_file {
    CLAUDE_FILE_OTHER,
    CLAUDE_FILE_WORKING,      /* such as a plan, or a command's saved output */
    CLAUDE_FILE_INSTRUCTIONS, /* such as a skill, which can name commands that run unconfined */
    CLAUDE_FILE_SETTINGS,     /* or its login */
};

/* What a file is to a tool that wants this right on it. */
enum claude_file claude_file_kind(struct host *host, const char *path, unsigned right);
/* A grant or a hole for a literal path. `marker` is as in a profile, such as "?". */
void claude_files_add(struct arena *arena, struct layer *layer, enum setting_key key,
                      const char *marker, const char *path);
/* The temporary directory of the conversation that has this transcript, or NULL. */
const char *claude_files_temp_of(struct host *host, const char *transcript);
/* Adds grants for the working files. */
void claude_files_grant(struct host *host, struct layer *layer, const char *transcript,
                        bool may_write);
/* Adds holes for the settings that `evaluator` would let a command reach. False after an error. */
bool claude_files_guard(const struct evaluator *evaluator, const char *project,
                        struct layer *layer);
/* The first of the user's settings and login that lies in this directory, or NULL. */
const char *claude_files_private_in(struct host *host, const char *directory);
/* Those of the user's settings and login that the policy can read. */
text_list claude_files_exposed(const struct evaluator *evaluator);
/* The settings that it can write. Without user namespaces the project's get a warning instead. */
text_list claude_files_to_protect(const struct evaluator *evaluator, const char *project);
/* Claude Code obeys a settings file as soon as it appears, and only a directory that exists can be
 * protected. Returns whether one was made, which outdates the evaluator. */
bool claude_files_make_directories(const struct evaluator *evaluator, const char *project);

/* claude_shell.c: what Claude Code's own shell, our parent, was told to do around the command. */
struct claude_shell {
    const char *snapshot;       /* of the user's functions and aliases, or NULL */
    const char *directory_file; /* where it would have written its last directory, or NULL */
};

struct claude_shell claude_shell_find(struct host *host);
/* For bash. It writes the directory that the command ends in to `descriptor`. */
const char *claude_shell_script(struct arena *arena, const struct claude_shell *shell,
                                const char *script, int descriptor);
void claude_shell_keep_directory(const struct claude_shell *shell, int descriptor);

/* claude_denials.c: the lines of a command's output that tell of a refusal. */
text_list claude_denials_find(struct arena *arena, off_t start);
void claude_denials_explain(const struct evaluator *evaluator, const text_list *lines);

/* claude_project.c: enters the project, and opens the gate for a command in `directory`. */
bool claude_open_gate(struct host *host, struct command_line *line, const char *project,
                      const char *directory, struct gate *gate);
/* The projects whose .claude/worktrees holds this directory. "claude --worktree" calls the worktree
 * its project, and does not name the one that it was started in. */
text_list claude_enclosing_projects(struct host *host, const char *directory);
bool claude_refuse_bubble(struct host *host, const struct gate *gate);

/* claude_install.c */
bool claude_is_installed(struct host *host, const struct command_line *line);

/* claude_hook without its signal handlers, which would hide a crash from the fuzzer. */
int claude_hook_answer(struct host *host, struct command_line *line);
int claude_hook(struct host *host, struct command_line *line);
int claude_confine(struct host *host, struct command_line *line);
int claude_install(struct host *host, struct command_line *line);
