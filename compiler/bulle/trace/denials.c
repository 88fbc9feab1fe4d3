#include "compiler/bulle/trace/denials.h"

#include "compiler/host/json.h"
#include "stub/blob/hosts.h"

#include "compiler/resolve/credentials.h"
#include "compiler/resolve/object.h"
#include "stub/system/private_places.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_PROGRAMS = 8 };

/* Files come and go during a run, so each failure gets a fresh look, in memory that is then freed.
 */
struct inquiry {
    struct denials *denials;
    struct evaluator evaluator;
    struct arena *arena;
    const struct failure *failure;
};

static const char *keep(const struct denials *denials, const char *text)
{
    return text ? text_duplicate(denials->evaluator.host->arena, text) : NULL;
}

static const char *key_of(const struct inquiry *inquiry, const char *verb, const char *subject)
{
    return text_format(inquiry->arena, "%s %s", verb, subject);
}

static void record(const struct inquiry *inquiry, struct denial found)
{
    struct denials *denials = inquiry->denials;
    struct arena *lasting = denials->evaluator.host->arena;
    const char *key = key_of(inquiry, found.verb, found.subject);
    struct denial *denial = table_find(&denials->by_key, key, strlen(key));
    if (!denial) {
        *(denial = ARENA_NEW(lasting, struct denial)) = found;
        denial->subject = keep(denials, found.subject);
        denial->advice = keep(denials, found.advice);
        denial->host = keep(denials, found.host);
        denial->remedy.path = keep(denials, found.remedy.path);
        denial->remedy.through_link = keep(denials, found.remedy.through_link);
        *table_enter(lasting, &denials->by_key, keep(denials, key), strlen(key)) = denial;
        LIST_PUSH(lasting, &denials->list, denial);
    }
    denial->is_only_looked_for =
        inquiry->failure->verb == CALL_LOOK && (!denial->count || denial->is_only_looked_for);
    denial->count++;
    if (denial->programs.count < MOST_PROGRAMS &&
        !text_list_has(&denial->programs, inquiry->failure->program))
        LIST_PUSH(lasting, &denial->programs, keep(denials, inquiry->failure->program));
}

/* If the file's own permissions forbid it too, no grant would help. */
static bool permissions_allow(const struct inquiry *inquiry, const struct access *result,
                              unsigned right)
{
    const char *path =
        host_exists(result->kind) ? result->real : path_parent(inquiry->arena, result->real);
    return result->in_hole || access(path, right == BLOB_READ    ? R_OK
                                           : right == BLOB_WRITE ? W_OK
                                                                 : X_OK) == 0;
}

/* What follows /proc/NUMBER, or NULL. */
static const char *within_process(const char *path)
{
    const char *name = text_starts_with(path, "/proc/") ? path + strlen("/proc/") : "";
    size_t digits = strspn(name, "0123456789");
    return digits ? name + digits : NULL;
}

/* A new terminal's number differs in each run, so no grant of one device would do. */
static bool is_pseudo_terminal(const char *path)
{
    return text_equal(path, "/dev/ptmx") || path_within("/dev/pts", path);
}

/* A private view lets the command make things in a home and a /tmp of its own, and list the
 * directories above the workspace. Where a grant shows the host's directory, it changes nothing. */
static bool private_view_would_allow(const struct evaluator *evaluator, const char *verb,
                                     const struct access *result)
{
    const char *home = evaluator->roots.real[BLOB_ROOT_HOME],
               *workspace = evaluator->roots.real[BLOB_ROOT_WORKSPACE];
    if (result->in_hole || evaluate_path(evaluator, result->real, BLOB_READ).allowed)
        return false;
    if (text_equal(verb, "read"))
        return workspace && path_within(result->real, workspace);
    return text_equal(verb, "create") && ((home && path_within(home, result->real)) ||
                                          path_within_any(private_fresh_directories, result->real));
}

/* A private view can show a granted file, and leave out the link that the command asked for. */
static bool is_denied(const struct inquiry *inquiry, const struct access *result)
{
    return !result->allowed ||
           (inquiry->failure->error == ENOENT &&
            evaluator_name_through_link(&inquiry->evaluator, result, result->real));
}

static void record_path(const struct inquiry *inquiry, const char *verb, const char *subject,
                        struct access result, unsigned right)
{
    const struct evaluator *evaluator = &inquiry->evaluator;
    if (!is_denied(inquiry, &result) || !permissions_allow(inquiry, &result, right))
        return;
    subject = subject ? subject : result.real;
    if (result.is_beyond_grants)
        return;
    /* The number differs in each process and each run, so only a grant of all /proc would do. */
    if (within_process(result.real) && !result.in_hole) {
        subject = text_concat(inquiry->arena, "/proc/PID", within_process(result.real));
        result.real = "/proc";
    }
    /* Working out advice reads many directories, and a repeat keeps the first. */
    const char *key = key_of(inquiry, verb, subject);
    if (table_find(&inquiry->denials->by_key, key, strlen(key))) {
        record(inquiry, (struct denial){verb, .subject = subject});
        return;
    }
    result.wants_directory = inquiry->failure->verb == CALL_MKDIR;
    struct remedy remedy = evaluator_remedy(evaluator, &result, right);
    if (remedy.path && is_pseudo_terminal(result.real)) {
        record(inquiry, (struct denial){verb, subject, "--private, or the profile \"pty\"",
                                        .caution = "pty can open your other terminals too",
                                        .is_path = true});
        return;
    }
    inquiry->denials->wants_private_view |= private_view_would_allow(evaluator, verb, &result);
    bool sensitive = credentials_include(evaluator->host, &evaluator->roots, result.real) ||
                     result.in_hole || evaluator_caution(evaluator, &result, right);
    const char *caution = remedy.create == BLOB_CREATE_DIRECTORY && !sensitive
                              ? "it is then made beforehand, so mkdir needs -p"
                              : NULL;
    record(inquiry,
           (struct denial){verb, subject, evaluator_flag(evaluator, &result, right), remedy,
                           .caution = caution, .is_path = true, .is_sensitive = sensitive});
}

static void consider_open(const struct inquiry *inquiry, const char *path, int flags)
{
    const struct evaluator *evaluator = &inquiry->evaluator;
    struct access writing = evaluate_path(evaluator, path, BLOB_WRITE);
    bool creates = flags & O_CREAT && !host_exists(writing.kind);
#if defined(O_PATH)
    if (flags & O_PATH)
        return;
#endif
    /* A lock or a temporary file must not exist yet, so no grant can make it beforehand. */
    if (creates && flags & O_EXCL && !writing.in_hole)
        record_path(inquiry, "create", writing.real, evaluate_name(evaluator, path), BLOB_WRITE);
    else if (creates || (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC)
        record_path(inquiry, creates ? "create" : "write", NULL, writing, BLOB_WRITE);
    else
        record_path(inquiry, "read", NULL, evaluate_path(evaluator, path, BLOB_READ), BLOB_READ);
}

/* The kernel gives one errno for the program and for each of its interpreters. */
static void consider_exec(const struct inquiry *inquiry, const char *path)
{
    for (int depth = 0; path && depth < 6; depth++) {
        struct access result = evaluate_path(&inquiry->evaluator, path, BLOB_EXECUTE);
        if (result.kind != HOST_FILE || access(result.real, X_OK) < 0)
            return;
        record_path(inquiry, "exec", NULL, result, BLOB_EXECUTE);
        path = object_interpreter(inquiry->evaluator.host, result.real);
    }
}

/* A shell looks for a program before it runs it, so one that is left out is never executed. */
static void consider_look(const struct inquiry *inquiry, const char *path)
{
    struct access result = evaluate_path(&inquiry->evaluator, path, BLOB_READ);
    bool is_program = result.kind == HOST_FILE && access(result.real, X_OK) == 0;
    if (host_exists(result.kind) && is_denied(inquiry, &result))
        record_path(inquiry, is_program ? "exec" : "read", NULL, result,
                    is_program ? BLOB_EXECUTE : BLOB_READ);
}

/* Most calls that find nothing in a private view would find nothing outside it either. */
static bool is_missing_on_host(const struct inquiry *inquiry, const struct failure *failure)
{
    struct host *host = inquiry->evaluator.host;
    bool makes_name = failure->verb == CALL_CREATE || failure->verb == CALL_MKDIR ||
                      failure->verb == CALL_BIND ||
                      (failure->verb == CALL_OPEN && failure->flags & O_CREAT);
    return !failure->path || within_process(failure->path) ||
           !host_exists(host_walk(host, "/",
                                  makes_name ? path_parent(host->arena,
                                                           path_tidy(host->arena, failure->path))
                                             : failure->path)
                            .kind);
}

/* A name belongs to its directory, though a hole on the name itself forbids changing it too. */
static void consider_name(const struct inquiry *inquiry, const char *verb, const char *path)
{
    struct access own = evaluate_path(&inquiry->evaluator, path, BLOB_WRITE),
                  directory = evaluate_name(&inquiry->evaluator, path);
    const char *subject =
        path_join(inquiry->arena, directory.real, path_name(path_tidy(inquiry->arena, path)));
    /* A grant can make a directory beforehand, but not a link, a pipe or a socket. */
    bool by_itself = own.in_hole || (!host_exists(own.kind) && text_equal(own.real, subject) &&
                                     inquiry->failure->verb == CALL_MKDIR);
    record_path(inquiry, verb, subject, by_itself ? own : directory, BLOB_WRITE);
}

static void record_network(const struct inquiry *inquiry, const char *verb, const char *subject,
                           const char *advice)
{
    record(inquiry, (struct denial){verb, subject, .advice = advice});
}

static void consider_socket(const struct inquiry *inquiry, int family)
{
    bool by_ports =
        blob_first(&inquiry->evaluator.decoded->blob, BLOB_NETWORK).kind == BLOB_NETWORK_PORTS;
    if (family == AF_UNIX)
        record_network(inquiry, "socket", "Unix", "allow = [\"unix-sockets\"] in a profile");
    else if (family == AF_INET || family == AF_INET6)
        record_network(inquiry, "socket", by_ports ? "other than TCP" : "network",
                       by_ports ? "use --allow-host instead of ports"
                                : "put the profile \"network\" last");
    else
        record_network(inquiry, "socket", text_format(inquiry->arena, "of family %d", family),
                       "only an open network may allow it");
}

static bool port_rules_refuse_binding(const struct decoded *decoded, unsigned port)
{
    LIST_EACH (item, &decoded->sections[BLOB_PORTS])
        if (item->record.kind != BLOB_PORT_CONNECT && item->record.value == port)
            return false;
    /* A private network refuses only the low ports, which no flag allows. */
    return blob_first(&decoded->blob, BLOB_NETWORK).kind == BLOB_NETWORK_PORTS ||
           (decoded->blob.counts[BLOB_HOSTS] && port >= BLOB_FIRST_PUBLISHED_PORT);
}

static void consider_address(const struct inquiry *inquiry, const struct failure *failure)
{
    const char *address = failure->address;
    struct access result = failure->path
                               ? evaluate_socket(&inquiry->evaluator, failure->path)
                               : evaluate_connection(&inquiry->evaluator, address, failure->port);
    if (failure->path && !result.allowed && access(result.real, W_OK) == 0)
        record(inquiry, (struct denial){"connect", result.real, result.flag, .is_path = true,
                                        .caution = "what listens there acts outside the sandbox"});
    if (failure->path)
        return;
    if (*address == '@') {
        if (failure->error == EPERM)
            record_network(inquiry, "connect", address,
                           "no flag allows an abstract socket outside the sandbox");
        return;
    }
    const char *subject = text_format(inquiry->arena, strchr(address, ':') ? "[%s]:%u" : "%s:%u",
                                      address, failure->port);
    struct ip_address raw;
    bool is_listable =
        inquiry->evaluator.decoded->blob.counts[BLOB_HOSTS] && hosts_parse_address(address, &raw);
    /* Landlock holds a list of hosts only where there is no network namespace. It then refuses a
     * direct connection whether or not the host is listed. */
    bool needs_proxy = is_listable && failure->error == EACCES;
    const char *advice = needs_proxy ? "without user namespaces it must use the proxy variables; "
                                       "see \"bulle doctor\""
                                     : result.flag;
    if (failure->verb == CALL_CONNECT && (needs_proxy || !result.allowed))
        record(inquiry, (struct denial){"connect", subject, advice,
                                        .host = is_listable && !result.allowed ? subject : NULL,
                                        .is_sensitive = is_listable && hosts_is_special(&raw)});
    else if (failure->verb == CALL_BIND && failure->error == EACCES &&
             port_rules_refuse_binding(inquiry->evaluator.decoded, failure->port))
        record_network(inquiry, "bind", subject,
                       text_format(inquiry->arena, "--bind-port %u", failure->port));
}

static void classify(const struct inquiry *inquiry, const struct failure *failure)
{
    static const char *const verbs[] = {
        [CALL_CREATE] = "create", [CALL_MKDIR] = "create", [CALL_REMOVE] = "remove",
        [CALL_RENAME] = "rename", [CALL_LINK] = "link",    [CALL_BIND] = "create"};
    if (failure->error == ENOENT ? is_missing_on_host(inquiry, failure)
                                 : failure->verb == CALL_LOOK)
        return;
    if (failure->verb == CALL_LOOK) {
        consider_look(inquiry, failure->path);
    } else if (failure->verb == CALL_OPEN || failure->verb == CALL_TRUNCATE) {
        consider_open(inquiry, failure->path,
                      failure->verb == CALL_OPEN ? failure->flags : O_WRONLY | O_CREAT);
    } else if (failure->verb == CALL_EXEC) {
        consider_exec(inquiry, failure->path);
    } else if (failure->verb == CALL_SOCKET) {
        consider_socket(inquiry, failure->flags);
    } else if (failure->verb == CALL_LISTEN) {
        record_network(inquiry, "listen", "on a socket", "--bind-port PORT");
    } else if (failure->verb == CALL_CONNECT || !failure->path) {
        consider_address(inquiry, failure);
    } else {
        consider_name(inquiry, verbs[failure->verb], failure->path);
        if (failure->second_path)
            consider_name(inquiry, verbs[failure->verb], failure->second_path);
    }
}

/* A fresh $TMP is two levels below their common directory, under names that the supervisor draws
 * at random. So the first that the command names is its own. */
static void learn_fresh_temp(struct denials *denials, struct host *host, const char *path)
{
    const char *assumed = denials->evaluator.roots.real[BLOB_ROOT_TEMP];
    if (!path || !assumed || denials->knows_fresh_temp ||
        !denials->evaluator.decoded->blob.counts[BLOB_FRESH_TEMP])
        return;
    const char *common = path_parent(host->arena, assumed);
    for (const char *at = host_walk(host, "/", path).real; path_within(common, at);
         at = path_parent(host->arena, at)) {
        if (text_equal(path_parent(host->arena, path_parent(host->arena, at)), common)) {
            evaluator_bind_fresh_temp(&denials->evaluator, keep(denials, at));
            denials->knows_fresh_temp = true;
        }
    }
}

void denials_consider(void *context, const struct failure *failure)
{
    struct denials *denials = context;
    const struct host *lasting = denials->evaluator.host;
    /* Of our own programs' calls, only the one that starts the command is the command's. */
    if (failure->verb != CALL_EXEC && tracer_is_own_program(failure->program))
        return;
    struct arena arena = {.exhausted = lasting->arena->exhausted};
    struct report report = report_start(&arena, "");
    struct host host = host_start(&report, lasting->environment);
    learn_fresh_temp(denials, &host, failure->path);
    learn_fresh_temp(denials, &host, failure->second_path);
    struct inquiry inquiry = {denials, denials->evaluator, &arena, failure};
    inquiry.evaluator.host = &host;
    classify(&inquiry, failure);
    arena_release(&arena);
}

static bool leads_to_another(const struct denials *denials, const struct denial *directory)
{
    LIST_EACH (other, &denials->list)
        if ((*other)->is_path && !text_equal((*other)->subject, directory->subject) &&
            path_within(directory->subject, (*other)->subject))
            return true;
    return false;
}

void denials_drop_ancestors(struct denials *denials)
{
    struct denials kept = {0};
    LIST_EACH (denial, &denials->list)
        if (!(*denial)->is_only_looked_for || !leads_to_another(denials, *denial))
            LIST_PUSH(denials->evaluator.host->arena, &kept.list, *denial);
    denials->list = kept.list;
}

static const char *spell_host(struct arena *arena, const char *host, json_int_t port)
{
    return !port ? host
                 : text_format(arena, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, (int)port);
}

static void consider_refused_host(struct denials *denials, const json_t *event)
{
    struct arena *arena = denials->evaluator.host->arena;
    struct ip_address raw;
    const char *host = json_string_value(json_object_get(event, "host")),
               *address = json_string_value(json_object_get(event, "private_address"));
    json_int_t port = json_integer_value(json_object_get(event, "port"));
    if (!host)
        return;
    const char *needed = spell_host(arena, address ? address : host, port);
    record(&(struct inquiry){denials, denials->evaluator, arena,
                             &(struct failure){.program = "bulle-proxy"}},
           (struct denial){port ? "connect" : "look up", spell_host(arena, host, port),
                           text_concat(arena, "--allow-host ", needed), .host = needed,
                           .is_sensitive = address || (hosts_parse_address(host, &raw) &&
                                                       hosts_is_special(&raw))});
}

void denials_read_status(struct denials *denials, int status)
{
    lseek(status, 0, SEEK_SET);
    for (json_t *event; (event = json_loadfd(status, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(event))
        consider_refused_host(denials, event);
}
