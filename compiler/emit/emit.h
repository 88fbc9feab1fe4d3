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
    LIST(uint8_t) sightings;   /* for the rules, but not the parameters' bounds, which come last */
};

struct copied_record {
    enum blob_section section;
    struct blob_record record;
};

/* What linking keeps of a portable blob: every section that resolving has no part in. */
struct copied_sections {
    const struct blob *blob;
    LIST(struct copied_record) records;
    origin_list origins;
};

bool emit_copies_section(enum blob_target target, enum blob_section section);

/* `copied` is NULL unless the policy is being linked. The result has been through the stub's own
 * reader. */
bool emit(struct report *report, const struct policy *policy, const struct resolution *resolution,
          const struct copied_sections *copied, struct blob *blob);

void emit_record(struct emitter *emitter, enum blob_section section, struct blob_record record,
                 struct origin origin);
/* rules.c */
void emit_rules(struct emitter *emitter);
/* deferred.c */
void emit_deferred(struct emitter *emitter);
/* private.c: what merging decided, and then what resolving found. */
void emit_private_choice(struct emitter *emitter);
void emit_private_paths(struct emitter *emitter);
/* isolation.c */
void emit_network(struct emitter *emitter);
void emit_holes_and_sockets(struct emitter *emitter);
void emit_holes(struct emitter *emitter, enum blob_section section, hole_list holes);
hole_list emit_sorted_holes(struct arena *arena, hole_list holes);
/* After the rules. */
void emit_view(struct emitter *emitter);
