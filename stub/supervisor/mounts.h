/* Mounts by descriptor. Each is made detached, with its flags already set, and only then put in
 * place. A failure does not return. */
#pragma once

#include "stub/system/kernel.h"

#include <stdbool.h>
#include <sys/resource.h>

/* Copies what is at `path`, or at `directory` if that is "", with all the mounts below it. A last
 * symlink is copied itself. */
int mounts_clone(int directory, const char *path, unsigned attributes);
/* The same for an open file, which an error calls `name`. */
int mounts_clone_named(int source, const char *name, unsigned attributes);
/* Returns -1 if no copy can be made. */
int mounts_try_clone_read_only(const char *path);
/* Each detached mount is a descriptor, which can be more than the soft limit allows. Returns the
 * limit as it was. */
struct rlimit mounts_allow_many_descriptors(void);
void mounts_restore_descriptor_limit(struct rlimit files);
/* `options` is pairs of names and values, ending with NULL. */
int mounts_create(const char *type, const char *const *options, unsigned attributes);
/* Closes `mount`. */
void mounts_attach(int mount, const char *path, unsigned flags);
/* The same, on an open file, which an error calls `name`. False if that has been removed. */
bool mounts_attach_on(int mount, int target, const char *name);
/* For a detached mount, which an error calls `name`. */
void mounts_make_read_only(int mount, const char *name);
/* A devpts that holds none of the user's other terminals. */
int mounts_create_terminals(void);
/* What hides a directory, or a file. */
int mounts_create_blank(bool is_directory);
/* Makes a path read-only, with all below it, unless it is out of reach. */
void mounts_cover(const char *path);
/* Which mount a path is on, or 0. */
uint64_t mounts_number_at(const char *path);
/* The real path of an open file, or NULL if that is too long. */
const char *mounts_path_of(int descriptor);
