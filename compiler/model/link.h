/* Finishes a portable blob on the machine that will run it. */
#pragma once

#include "compiler/merge/request.h"
#include "compiler/model/decoded.h"

/* With neither of the first two the result is only examined, so that what would stop its launch is
 * left for the audit to report. */
struct link_purpose {
    const char *output; /* where the result will be kept */
    bool is_launch;     /* it runs here and now */
    bool is_strict;
    const char *workspace;      /* replaces the stored one; may be NULL */
    struct named_input trusted; /* the file that decides what later links give, if not the blob */
    const char *configuration;  /* the directory that a gate was given; may be NULL */
    text_list rules;            /* the files that a gate was given */
};

/* `linked` may be `portable`. A blob that is linked already is copied. */
bool link_blob_for(struct host *host, const struct decoded *portable,
                   const struct link_purpose *purpose, struct decoded *linked);
/* The same, with no more of a purpose than `output`, which may be NULL. */
bool link_blob(struct host *host, const struct decoded *portable, const char *output,
               struct decoded *linked);
