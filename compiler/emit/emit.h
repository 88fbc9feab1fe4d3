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
    struct table rule_numbers; /* by place name, for a view to refer to */
};

/* Provenance is left out of a blob that nobody will read. The result has been through the stub's
 * own reader. */
bool emit(struct report *report, const struct policy *policy, const struct resolution *resolution,
          bool provenance, struct blob *blob);

/* The steps of that, for the linker. */
struct emitter emitter_start(struct report *report, const struct policy *policy,
                             const struct resolution *resolution);
/* All that was found on the host. It comes last in each section that it adds to. */
void emit_discoveries(struct emitter *emitter);
bool emitter_finish(struct emitter *emitter, bool provenance, struct blob *blob);

void emit_record(struct emitter *emitter, enum blob_section section, struct blob_record record,
                 struct origin origin);
/* rules.c */
void emit_rules(struct emitter *emitter);
/* deferred.c */
void emit_deferred(struct emitter *emitter);
/* isolation.c */
void emit_isolation(struct emitter *emitter);
hole_list emit_sorted_holes(struct arena *arena, hole_list holes);
/* After the rules. */
void emit_view(struct emitter *emitter);
