/* The roots as a launch on this machine would bind them, and paths written relative to them. */
#pragma once

#include "compiler/host/host.h"
#include "stub/blob/blob.h"

struct place {
    enum blob_root root;
    const char *path; /* relative */
};

struct roots {
    /* As the environment names them, and with links resolved. NULL where there is none. */
    const char *named[BLOB_ROOT_COUNT], *real[BLOB_ROOT_COUNT];
    enum host_kind kind[BLOB_ROOT_COUNT];
};

/* `workspace` is a real path, or NULL. */
void roots_bind(struct host *host, const char *workspace, struct roots *roots);
/* With this user's home, but another system's directories in it, and without looking at any. */
void roots_bind_as(struct host *host, enum blob_target target, const char *workspace,
                   struct roots *roots);
/* Binds only what is the same on every machine. */
void roots_leave_unbound(struct roots *roots);
/* Whether a clean absolute path is /, home, or above home. */
bool roots_is_too_wide(const struct roots *roots, const char *path);

/* Whether a write grant on this real path covers a directory where other programs keep their
 * sockets: /tmp, /run, the runtime directory, or that of an agent's daemon. */
bool roots_reach_sockets(const struct roots *roots, const char *path);

/* Whether the stub makes this path, though no rule asks it to. */
bool roots_made_at_launch(struct place place);

/* Places a clean absolute path below `preferred` if it lies there; failing that, and unless
 * `preferred` is the system root, below home. */
struct place roots_place(const struct roots *roots, const char *path, enum blob_root preferred);
/* The absolute path on this machine, or NULL if the root is not bound. */
const char *roots_locate(struct arena *arena, const struct roots *roots, struct place place);
/* Follows a place's links. Its root must be bound. */
struct host_walk roots_walk(struct host *host, const struct roots *roots, struct place place);
/* As a profile would write it: "$HOME/.gitconfig". */
const char *place_name(struct arena *arena, struct place place);
/* Whether it is /dev, or a terminal there, which reading everywhere leaves out. */
bool place_holds_terminals(struct place place);
/* After binding: $TMP becomes a path that stands for the new one of each run. */
void roots_make_temp_fresh(struct host *host, struct roots *roots);
