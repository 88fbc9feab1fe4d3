/* The user's configuration directory and its config.toml. */
#pragma once

#include "compiler/host/host.h"
#include "compiler/source/layer.h"

typedef LIST(const struct layer *) layer_list;

struct config {
    const char *directory; /* NULL if there is no home */
    const char *label;     /* how provenance spells the directory */
    bool found;            /* whether config.toml exists */
    struct layer *top, *defaults, *variables;
    layer_list profiles;   /* [profiles.NAME] */
    layer_list pending;    /* about to be installed: they stand in for files of their names */
    layer_list workspaces; /* [workspace."path"], named by the path */
};

/* `directory` is --config's value, or NULL for the usual place. */
void config_locate(struct host *host, const char *directory, struct config *config);
bool config_load(struct host *host, const char *directory, struct config *config);

/* Reads one of the configuration's files. Returns 1, 0 if it is not there, or -1 after an error. */
int config_read_file(struct host *host, const char *path, const struct source **source);
/* For a directory that is missing. A link to nowhere is a configuration that went missing, not one
 * that was never there, and so an error. */
bool config_refuse_broken_link(struct host *host, const char *directory);
