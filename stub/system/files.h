/* Small files and directories, without stdio or a heap. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* Reads a small file, and ends it with a NUL. False, and "", if it cannot. */
bool files_read(int directory, const char *path, char *text, size_t room);
bool files_write(int directory, const char *path, const char *text);
/* Calls `visit` with each name in a directory but "." and "..". False, with errno set, if it cannot
 * be read. */
bool files_list(const char *path, void (*visit)(const char *name, void *context), void *context);
/* The same from an open directory, and with each name's type, such as DT_DIR or DT_UNKNOWN.
 * `status`, unless it is NULL, gets the directory's own from before it was read. */
bool files_list_at(int parent, const char *path, struct stat *status,
                   void (*visit)(const char *name, unsigned type, void *context), void *context);
/* Whether a file can be read, and holds a text of under 4096 bytes anywhere in it. */
bool files_contain(const char *path, const char *text);
/* Whether `word` stands in `text` between spaces or line ends. */
bool files_has_word(const char *text, const char *word);
/* Whether a look that failed with this error shows that nothing can be reached at the path. Any
 * other failure says nothing about it. */
bool files_is_absence(int error);
