/* Keeps the values of secrets from the command. Only bulle-proxy uses them. Once it has its copy of
 * the environment, ours holds placeholders instead, so no process that we start has a value. */
#include "stub/blob/names.h"
#include "stub/supervisor/messages.h"
#include "stub/supervisor/secrets_protocol.h"
#include "stub/supervisor/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* NULL if it can stand in a header. */
static const char *find_fault(const char *value)
{
    size_t size = strlen(value);
    if (!size)
        return "is empty";
    if (size > SECRET_LARGEST)
        return "is longer than 8 KiB";
    if (strpbrk(value, "\r\n"))
        return "has a line break or a carriage return in it, so it cannot stand in a header";
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)value[i] < ' ' || value[i] == 0x7F)
            return "has a control character in it, so it cannot stand in a header";
    if (!strncmp(value, "\xEF\xBB\xBF", 3))
        return "starts with a byte order mark";
    return *value == ' ' || value[size - 1] == ' ' ? "starts or ends with a space" : NULL;
}

static bool holds_value(const char *text, const char *value)
{
    return names_holds_secret(text, strlen(text), value);
}

static void refuse_if_spelled_out(const struct launch *launch, const char *name, const char *value)
{
    for (char **argument = launch->command; *argument; argument++)
        if (holds_value(*argument, value))
            die(STATUS_USAGE,
                "--secret %s: the command's arguments hold its value; let a shell in the sandbox "
                "expand it, as in: sh -c '... \"$%s\"'",
                name, name);
    BLOB_EACH (record, &launch->blob, BLOB_ENVIRONMENT)
        if (record.kind == BLOB_ENV_SET && holds_value(record.data, value))
            die(STATUS_USAGE, "--secret %s: the policy sets %s to its value; remove that setting",
                name, secret_name(record.data));
    /* Even a granted path shows, in /proc/self/mountinfo. */
    if (names_holds_secret(launch->blob.bytes, launch->blob.size, value))
        die(STATUS_USAGE,
            "--secret %s: the policy holds its value; look for $%s in its paths and in a bubble's "
            "lines",
            name, name);
}

void secrets_prepare(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    BLOB_EACH (secret, &launch->blob, BLOB_SECRETS) {
        const char *name = secret_name(secret.data);
        const char *value = places_variable(launch->parent_environment, name);
        const char *fault = value ? find_fault(value) : "is not set; export it first";
        if (fault)
            die(STATUS_USAGE, "--secret %s: that variable %s", name, fault);
        refuse_if_spelled_out(launch, name, value);
        if (!launch->abi)
            die(STATUS_NO_BACK_END,
                "--secret %s needs Landlock, or the command could read it in /proc", name);
    }
    if (launch->blob.counts[BLOB_SECRETS])
        trust_file_choose_place(launch, &supervisor->trust);
}

/* Returns the assignment itself if it does not hold the value. */
static char *with_placeholder(char *assignment, const char *value, const char *placeholder)
{
    char *text = strchr(assignment, '=');
    if (!text || (strcmp(text + 1, value) != 0 && !holds_value(text + 1, value)))
        return assignment;
    size_t size = strlen(assignment);
    char *changed = reserve(size + (size / strlen(value)) * SECRET_PLACEHOLDER_SIZE + 1);
    char *end = mempcpy(changed, assignment, (size_t)(++text - assignment));
    for (char *found; (found = strstr(text, value)); text = found + strlen(value))
        end = stpcpy(mempcpy(end, text, (size_t)(found - text)), placeholder);
    memcpy(end, text, strlen(text));
    explicit_bzero(assignment, size);
    return changed;
}

struct replacement {
    const char *placeholder;
    char *value;
};

static void replace_everywhere(char **environment, const struct replacement *replacement)
{
    for (; *environment; environment++)
        *environment = with_placeholder(*environment, replacement->value, replacement->placeholder);
    explicit_bzero(replacement->value, strlen(replacement->value));
}

static int compare_longest_first(const void *a, const void *b)
{
    return (int)strlen(((const struct replacement *)b)->value) -
           (int)strlen(((const struct replacement *)a)->value);
}

/* One value may hold another, so all are copied first and the longest is replaced first. */
static void replace_values(struct supervisor *supervisor, const char *placeholders)
{
    const struct launch *launch = &supervisor->launch;
    size_t count = launch->blob.counts[BLOB_SECRETS];
    struct replacement *all = reserve(count * sizeof *all), *next = all;
    BLOB_EACH (secret, &launch->blob, BLOB_SECRETS) {
        const char *name = secret_name(secret.data);
        const char *value = places_variable(launch->parent_environment, name);
        *next++ = (struct replacement){placeholders,
                                       memcpy(reserve(strlen(value) + 1), value, strlen(value))};
        placeholders += SECRET_PLACEHOLDER_SIZE;
    }
    qsort(all, count, sizeof *all, compare_longest_first);
    for (size_t i = 0; i < count; i++)
        replace_everywhere(launch->parent_environment, &all[i]);
}

/* If it has ended, it has said why. It is still running if it was our own call that failed. */
static _Noreturn void exit_like_proxy(const struct supervisor *supervisor)
{
    int status;
    cgroup_remove(&supervisor->cgroup);
    if (supervisor->network.proxy.process > 0)
        kill(supervisor->network.proxy.process, SIGKILL);
    bool has_status = waitpid(supervisor->network.proxy.process, &status, 0) > 0 &&
                      WIFEXITED(status) && WEXITSTATUS(status);
    die(has_status ? WEXITSTATUS(status) : STATUS_SETUP, "the proxy did not start");
}

static bool is_loopback(const char *host)
{
    struct ip_address address;
    return hosts_parse_address(host, &address) ? hosts_is_loopback(&address)
                                               : !strcmp(host, "localhost");
}

/* On the host's own loopback, the command could listen on some port and be sent the value there. */
static void refuse_open_loopback(const struct supervisor *supervisor)
{
    const struct blob *blob = &supervisor->launch.blob;
    if (supervisor->network_namespace || !hosts_may_listen_without_namespace(blob))
        return;
    BLOB_EACH (secret, blob, BLOB_SECRETS) {
        if (secret.value || !is_loopback(hosts_of_secret(&secret).data))
            continue;
        cgroup_remove(&supervisor->cgroup);
        die(STATUS_NO_BACK_END,
            "--secret %s: without user namespaces, a secret for loopback needs a port",
            secret_name(secret.data));
    }
}

void secrets_receive(struct supervisor *supervisor)
{
    struct message message;
    int file;
    size_t size = supervisor->launch.blob.counts[BLOB_SECRETS] * SECRET_PLACEHOLDER_SIZE;
    if (!size)
        return;
    refuse_open_loopback(supervisor);
    char *placeholders = reserve(size);
    if (!message_receive(supervisor->network.proxy.link, &message, &file, 0))
        exit_like_proxy(supervisor);
    must(pread(file, placeholders, size, 0), "receive the placeholders");
    supervisor->placeholders = placeholders;
    replace_values(supervisor, placeholders);
    trust_file_write(&supervisor->trust, file, (off_t)size);
}

static bool is_secret(const struct blob *blob, const char *assignment)
{
    BLOB_EACH (secret, blob, BLOB_SECRETS)
        if (names_equal(secret.data, assignment))
            return true;
    return false;
}

static void tell_of_copies(const struct launch *launch, const struct blob_record *secret,
                           const char *placeholder)
{
    for (char **variable = launch->environment; *variable; variable++)
        if (strstr(*variable, placeholder) && !is_secret(&launch->blob, *variable))
            say("note: %s holds the value of %s too, so it gets the placeholder",
                secret_name(*variable), secret_name(secret->data));
}

void secrets_give(struct supervisor *supervisor)
{
    struct launch *launch = &supervisor->launch;
    const char *placeholder = supervisor->placeholders;
    if (!placeholder)
        return;
    BLOB_EACH (secret, &launch->blob, BLOB_SECRETS) {
        const char *name = secret_name(secret.data),
                   *given = places_variable(launch->environment, name);
        if (!given || strcmp(given, placeholder) != 0)
            tell_of_copies(launch, &secret, placeholder);
        launch_set_variable(launch, make_path("%s=%s", name, placeholder));
        placeholder += SECRET_PLACEHOLDER_SIZE;
    }
    const char *path = trust_file_grant(launch, &supervisor->trust, supervisor->mount_namespace);
    for (const char *const *variable = secret_trust_variables; *variable; variable++)
        launch_set_variable(launch, make_path("%s=%s", *variable, path));
}

void secrets_finish(struct supervisor *supervisor)
{
    trust_file_remove(&supervisor->trust);
}
