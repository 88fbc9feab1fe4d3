/* The part of hole_walk for a hole with BLOB_HOLE_REPOSITORY, whose path matches each .git. */
#pragma once

#include "stub/system/holes/hole_walk.h"

bool repositories_walk(const struct hole_visitor *visitor, struct blob_record hole,
                       const char *root);
