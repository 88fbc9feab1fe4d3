/* What a blob's filters do to system calls, found by interpreting them. */
#pragma once

#include "compiler/model/bpf.h"
#include "compiler/model/decoded.h"

struct refusal {
    const char *call;   /* its name, or a phrase for a class of calls */
    const char *action; /* "EPERM", "kill", ... */
    const char *when;   /* NULL for always */
};

typedef LIST(struct refusal) refusal_list;

/* Refuses a blob with a filter that the kernel would. Everything below relies on it. */
bool calls_validate(struct report *report, const struct decoded *decoded);

/* -1 if there is no such call. */
long calls_number(enum blob_target target, const char *name);
const char *calls_name(enum blob_target target, uint32_t number);
text_list calls_names(struct arena *arena, enum blob_target target);
/* "arg0", "arg0.high", ... */
const char *calls_word(struct arena *arena, unsigned word);
const char *calls_action(struct arena *arena, uint32_t result);
/* "Landlock ABI 3 to 8" */
const char *calls_range(struct arena *arena, const struct decoded *decoded,
                        const struct item *filter);

/* The filter's answer to a call with these first three arguments, and zero for the rest. */
uint32_t calls_try(const struct blob *blob, unsigned abi, const char *name,
                   const uint32_t arguments[3]);
/* Sorted by name. */
refusal_list calls_refusals(struct arena *arena, enum blob_target target,
                            const struct blob_record *filter);
/* The calls that `wider` may let through in some case where `other` does not. */
text_list calls_gained(struct arena *arena, enum blob_target target,
                       const struct blob_record *other, const struct blob_record *wider);
/* Whether, on any kernel, a socket can be made that is neither a Unix one nor a route socket. */
bool calls_allow_internet(const struct blob *blob);
/* Whether, on any kernel, the netlink socket that lists addresses and routes can be made. */
bool calls_allow_route_sockets(const struct blob *blob);
/* Whether, on every kernel, sockets are held to what bullec allows with these filter traits. */
bool calls_limit_sockets(const struct blob *blob, unsigned traits);
/* Whether, on every kernel, a call is refused whatever its arguments. */
bool calls_always_refuse(const struct blob *blob, const char *name);
/* disassemble.c */
void calls_disassemble(struct buffer *text, enum blob_target target,
                       const struct blob_record *filter);
