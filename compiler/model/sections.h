/* What the audit knows about each section of a blob. Each has one descriptor, in the file
 * section_NAME.c, and dump, show, diff and check loop over the table of them. Any member but the
 * first may be left out. */
#pragma once

#include "compiler/host/json.h"
#include "compiler/model/compare.h"
#include "compiler/model/evaluator.h"

/* Something that would stop the blob's launch on this machine. */
struct stale_part {
    const char *brief, *message; /* for why, which may leave out the first, and for check */
    const struct origin *origin; /* may be NULL */
};

typedef LIST(struct stale_part) stale_list;

struct section_type {
    enum blob_section section;

    /* In words. */
    const char *(*describe)(struct arena *arena, const struct item *item);
    const char *heading, *short_heading; /* of its list of records, in dump and in show */
    /* Lines for the top of a dump, for show, and for a dump in place of the list. */
    void (*add_headline)(struct buffer *text, const struct decoded *decoded);
    void (*add_to_summary)(struct buffer *text, const struct decoded *decoded);
    void (*add_listing)(struct buffer *text, const struct decoded *decoded);

    /* As JSON: a list with one object for each record, which show has too if there is a short
     * heading; or any keys of its own. */
    const char *json_key;
    json_t *(*convert)(struct arena *arena, const struct item *item);
    void (*add_json)(struct arena *arena, const struct decoded *decoded, json_t *json);

    /* Adds what the candidate gains. Without it, any change to the section's bytes is a gain, so
     * that forgetting a comparison cannot hide a widening. */
    void (*compare)(struct comparison *comparison);

    /* What a machine must offer. This only words it: the reader decides, in `blob.needs`. */
    void (*add_needs)(struct arena *arena, const struct decoded *decoded, text_list *needs);
    void (*add_stale)(const struct evaluator *evaluator, stale_list *stale);
};

/* In the order that they are printed. */
extern const struct section_type *const section_types[BLOB_SECTION_COUNT];

#define SECTION_EACH(type)                                                                         \
    for (const struct section_type *const *type##_at = section_types, *type;                       \
         type##_at < section_types + BLOB_SECTION_COUNT && (type = *type##_at); type##_at++)

/* One record on one line: "rw  ?+$HOME/.claude/". */
const char *describe_item(struct arena *arena, const struct item *item);
text_list describe_needs(struct arena *arena, const struct decoded *decoded);
stale_list sections_find_stale(const struct evaluator *evaluator);
void section_compare(const struct section_type *type, struct comparison *comparison);
/* Adds the section's keys to an object. */
void section_add_json(struct arena *arena, const struct section_type *type,
                      const struct decoded *decoded, json_t *json);
json_t *origin_json(struct arena *arena, const struct origin *origin);

/* For the descriptors. */
const char *describe_place(struct arena *arena, const struct item *item);
/* Words the need for namespaces, if the section's records have it. */
void section_add_namespace_need(struct arena *arena, const item_list *items, text_list *needs);
/* Nothing, if there are no lines. */
void section_add_lines(struct buffer *text, const char *heading, text_list lines);

/* section_network.c: "none", "loopback", "hosts", "ports" or "full", by what the filters let
 * through and not by the blob's label alone. */
const char *describe_network(const struct blob *blob);
/* section_hosts.c, for the secrets too. The first is as --allow-host takes it. */
const char *describe_host(struct arena *arena, const struct blob_record *record);
json_t *host_json(struct arena *arena, const struct blob_record *record);
bool host_includes(const struct blob_record *had, const struct blob_record *wanted);
/* section_rules.c: without its markers, as in "rw $HOME/.claude". */
const char *describe_grant(struct arena *arena, const struct item *item);
/* section_filters.c: one line for each call that it refuses. */
text_list describe_refusals(struct arena *arena, const struct decoded *decoded,
                            const struct item *filter);
/* section_holes.c, for the sockets too. */
json_t *hole_json(struct arena *arena, const char *kind, const struct item *item);
/* Whether a hole of at least this strength names the place, or a directory above it. */
bool holes_name_place(struct arena *arena, const struct decoded *decoded, enum blob_hole kind,
                      struct place place);
