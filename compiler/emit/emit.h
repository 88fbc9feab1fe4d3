/* Turns a resolved policy into a blob. The same inputs give the same bytes. */
#pragma once

#include "compiler/emit/provenance.h"
#include "compiler/resolve/resolution.h"

struct emitter {
    struct arena *arena;
    struct report *report;
    const struct policy *policy;
    const struct resolution *resolution;
    struct writer writer;
    origin_list origins;
};

/* Provenance is left out of a blob that nobody will read. */
bool emit(struct report *report, const struct policy *policy, const struct resolution *resolution,
          bool provenance, struct buffer *blob);

void emit_record(struct emitter *emitter, enum blob_section section, struct blob_record record,
                 struct origin origin);
/* rules.c */
void emit_rules(struct emitter *emitter);
