/* Scratch workspaces: a run in a copy, reviewed before anything reaches the origin. Each has a
 * directory in the store, which is locked while it is in use:
 *
 *   NAME            the clone, which is all that the command can write
 *   .record         the origin, the base commit, and where the base is in the archive
 *   .archive        the bytes of every version of a file that a pull or an undo needs (archive.h)
 *   .config         the clone's git configuration as it was made
 *   .protected      the paths that the policy protected or hid
 *   .origin         a link to the origin
 *   .temporary      the path of the run's $TMP
 *   .running        a run began, and the clone's git settings have not been reset since
 *   .repositories   the directories in the clone that git would take for repositories
 *   .set-aside      what was in a git directory of the clone, and is not known to be plain data
 *   .journal-PHASE  a pull or an undo that is under way (journal.h), and its .record-next
 *   .undo           the journal of the last pull
 *   .wiping         what a wipe renames the record to
 *   .tools          an empty git directory of our own, and temporary files
 *
 * The base is the files as they were at the start, or at the last pull. A pull finds the changes
 * since then (changes.h), merges them with the origin into a list of steps (plan.h) and a new HEAD
 * (history.h), and takes those steps under a journal (transaction.h). */
#pragma once

#include "compiler/emit/compile.h"
#include "compiler/host/progress.h"
#include "compiler/host/run.h"
#include "compiler/source/config.h"

enum scratch_state {
    SCRATCH_READY,
    SCRATCH_FORMAT_1, /* its base is still a tree among the clone's git objects */
    SCRATCH_HALF_MADE,
    SCRATCH_HALF_WIPED,
};

/* What a pull moves forward, and an undo moves back. */
struct scratch_base {
    const char *commit;    /* the clone's HEAD; "" if there was none */
    uint64_t offset, size; /* of the list of files, in the archive */
};

struct scratch {
    struct host *host;
    const char *id, *store, *directory, *clone, *origin;
    enum scratch_state state;
    bool is_repository;
    struct scratch_base base;
    const char *format_1_tree;
    int archive;
    uint64_t archive_size;
    struct progress progress;

    /* While it is made. The paths are relative to the origin. */
    setting_list holes; /* for the clone, beside the policy's own */
    text_list hidden;   /* these are not copied */
    text_list protected_paths;
    text_list covered_directories; /* holes that need something to cover, though it is ignored */
    text_list carried;
};

/* store.c */
const char *scratch_store(struct host *host, const struct config *config);
/* Makes the directory, and holds its lock until we exit. */
bool scratch_reserve(struct scratch *scratch, const char *store);
/* Likewise takes the lock. False, with nothing reported, if it is in use. */
bool scratch_try_lock(const struct scratch *scratch);
bool scratch_is_in_use(const struct scratch *scratch);
/* False, with nothing reported, if `id` is no scratch. */
bool scratch_load(struct host *host, const char *store, const char *id, struct scratch *scratch);
/* Reports a scratch that cannot be loaded for want of permission. */
bool scratch_is_shut(struct host *host, const char *store, const char *id);
/* Reads the record again. */
bool scratch_reload(struct scratch *scratch);
/* Loads and locks. `id` may be a prefix, or NULL for the only one of this directory. */
bool scratch_open(struct host *host, const char *store, const char *id, struct scratch *scratch);
/* The scratch of this directory whose pull was the last; NULL if none has one to undo. */
const char *scratch_last_pulled(struct host *host, const char *store);
const char *scratch_file(const struct scratch *scratch, const char *name);
bool scratch_has_file(const struct scratch *scratch, const char *name);
const char *scratch_clone_path(const struct scratch *scratch);
/* Replaces a file of the scratch. With `durable`, it and earlier renames there outlast a crash. */
bool scratch_write(const struct scratch *scratch, const char *name, const struct buffer *bytes,
                   bool durable);
/* Files of texts, each with a NUL after it. A missing one is an empty list. */
bool scratch_write_list(const struct scratch *scratch, const char *name, const text_list *list);
bool scratch_read_list(const struct scratch *scratch, const char *name, text_list *list);
bool scratch_write_record(const struct scratch *scratch, const char *name, struct scratch_base base,
                          bool durable);
/* Renames a file of the scratch, durably. */
bool scratch_rename(const struct scratch *scratch, const char *from, const char *to);
/* Reports "cannot VERB DIRECTORY/PATH" with errno. */
bool scratch_fail(const struct scratch *scratch, const char *verb, const char *directory,
                  const char *path);
/* Reports why we will not go on. */
#define scratch_refuse(scratch, ...)                                                               \
    report_failure((scratch)->host->report, STATUS_FINDING, NOWHERE, __VA_ARGS__)
/* Names the step that `progress` speaks of from now on. */
void scratch_begin_step(struct scratch *scratch, const char *verb, const char *path);

/* create.c */
/* Takes the repository that `directory` is in for the origin, or else the directory itself. */
bool scratch_start(struct host *host, const char *directory, struct scratch *scratch);
/* Nothing is left after a failure. */
bool scratch_create(struct scratch *scratch, const char *store);

/* holes.c */
/* Fills in the lists of holes. */
bool scratch_survey_holes(struct scratch *scratch, const struct policy *policy);
/* Adds a hole that keeps the command from changing the modes and times of the origin's files. */
bool scratch_protect_origin(struct scratch *scratch);

/* tree.c */
/* Changes if any file, ref, stash or object does. 0 if something could not be read. It returns only
 * once any later change is sure to give a file a new ctime. */
uint64_t scratch_fingerprint(struct scratch *scratch);
/* Notes that a run begins, in a file that holds room on the disk for scratch_disarm. */
bool scratch_mark_running(const struct scratch *scratch);
/* Leaves only plain data in each git directory (layout.h), and restores the configuration. */
bool scratch_disarm(struct scratch *scratch);
/* Warns of the repositories that the last disarming had to leave as they are. */
void scratch_warn_of_repositories(const struct scratch *scratch);

/* upgrade.c: turns a disarmed scratch of format 1 into one of today's. */
bool scratch_upgrade(struct scratch *scratch);

/* wipe.c */
/* Notes where the run's temporary directory will be, since TMPDIR may differ at the wipe. */
bool scratch_remember_temporary(const struct scratch *scratch);
/* Removes it with its temporary directory and kept homes, and says nothing if that works. */
bool scratch_remove(struct scratch *scratch);

/* actions.c: what a person can do with a locked scratch. */
/* `action` is diff, pull, undo, shell or wipe. */
bool scratch_act(struct scratch *scratch, const char *action);
/* Asks what to do until the answer is to keep or to wipe it. Returns whether it is still there. */
bool scratch_review(struct scratch *scratch, int terminal);
void scratch_list(struct host *host, const char *store);

/* diff.c and pull.c: these need the archive open, and the last two the origin locked. */
bool scratch_diff(struct scratch *scratch);
bool scratch_pull(struct scratch *scratch);
bool scratch_undo(struct scratch *scratch);
