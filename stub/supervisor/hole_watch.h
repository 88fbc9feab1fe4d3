/* When a file is replaced from outside, as an editor or git does it, the kernel drops the mounts on
 * it in every namespace. The keeper watches for that, and cuts the hole again. */
#pragma once

#include "stub/supervisor/git_notes.h"
#include "stub/supervisor/private_layout.h"

struct hole_watch {
    struct launch *launch;
    struct hole_record *record;
    bool has_private_view;
    struct private_layout layout; /* of that view, once it is needed */
    int root;
    int workspace;            /* or -1 */
    int events;               /* inotify's, or -1 */
    bool must_poll;           /* some directory has no watch */
    bool has_news;            /* came in during a check */
    unsigned polls_left;      /* before the watches are made */
    struct table names;       /* every part of every cut's path */
    struct table watched;     /* directories, by path */
    struct table directories; /* their paths, by the number of the watch */
    LIST(int) numbers;        /* of the watches */
    struct git_notes git;
    const char *lost;     /* a hole that cannot be cut again, so the run must end */
    bool workspace_moved; /* which is why it cannot */
};

enum { HOLE_POLL_MILLISECONDS = 25 };

/* Before the command starts. */
void hole_watch_start(struct hole_watch *watch);
/* In the command's process, which needs the descriptors for its mounts. */
void hole_watch_close(const struct hole_watch *watch);
/* When `events` is readable, or at intervals if `must_poll`. Not before the mounts are made. */
void hole_watch_check(struct hole_watch *watch);
/* The last check, when the command has ended, if it got as far as making the mounts. */
void hole_watch_finish(struct hole_watch *watch);
/* Says what has happened since the last report. */
void hole_watch_report(struct hole_watch *watch);
