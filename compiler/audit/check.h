/* bullec check: named lints and a team's own assertions, and the forms that findings are printed
 * in. */
#pragma once

#include "compiler/audit/ceiling.h"
#include "compiler/model/evaluator.h"
#include "compiler/resolve/ssh_files.h"

struct checker;

struct lint {
    const char *name;
    bool is_error;
    const char *summary;
    void (*run)(struct checker *checker);
};

struct audit_finding {
    const struct lint *lint;
    bool is_error;
    const char *message;
    const struct origin *origin; /* may be NULL */
    const char *blob;            /* its file */
};

typedef LIST(struct audit_finding) finding_list;

/* --deny or --allow. */
struct lint_choice {
    const char *name;
    bool is_denied;
};

struct check_request {
    text_list files, assertion_files;
    const char *ceiling, *workspace; /* may be NULL */
    const char *format;
    LIST(struct lint_choice) choices; /* the last for a lint counts */
};

struct assertion {
    const struct setting *setting;
    const char *key, *text;
    unsigned right; /* 0 unless it is about a path */
    struct place place;
    const char *path, *real; /* on this machine, as written and with links followed */
    struct blob_record host;
    uint64_t milliseconds;
};

struct checker {
    struct host *host;
    struct arena *arena;
    struct evaluator evaluator;
    const struct lint *lint; /* the one that is running */
    LIST(struct assertion) assertions;
    const struct check_request *request;
    gain_list excess; /* over the ceiling */
    finding_list findings;
    struct table said;
    ssh_file_list *ssh_files; /* once asked for */
};

/* Prints the findings. Returns STATUS_FINDING if one is an error, or else 0, as it does after
 * reporting an error of its own. */
int check_blobs(struct host *host, const struct check_request *request);

/* lints.c. Ends with an entry that has no name. */
extern const struct lint lints[];

/* Adds a finding of the running lint, unless the same has been said. Returns it. */
struct audit_finding *checker_report(struct checker *checker, const struct origin *origin,
                                     const char *format, ...) PRINTF_LIKE(3);
/* A rule's absolute path. A root that is not set here stands for itself, as in "/$WORKSPACE/x". */
const char *checker_locate(const struct checker *checker, struct place place);

/* Whether a hole is sure to take `right` away at a real path. A missing path has nothing to read,
 * but it can be created. */
bool checker_is_closed(const struct checker *checker, const char *real, unsigned right);

/* ssh_files.c: whether all that a grant gives at or below a real path is what the ssh resolvers
 * find on this machine. */
bool checker_exposes_only_ssh_files(struct checker *checker, const char *granted, const char *real);

/* assertions.c */
bool assertions_read(struct checker *checker, const char *path);
void assertions_run(struct checker *checker);
/* Whether a portable blob would reveal one of ssh's usual files at or below the asserted path. */
bool assertion_is_revealed_by_linking(struct checker *checker, const struct assertion *assertion);
bool assertion_is_closed_for_any_user(const struct checker *checker,
                                      const struct assertion *assertion);

/* requirements.c. Both pass over an assertion of another kind, and the second then returns false.
 */
bool requirement_read(struct checker *checker, struct assertion *assertion);
bool requirement_check(struct checker *checker, const struct assertion *assertion);

/* formats.c */
bool check_print(const struct checker *checker);
