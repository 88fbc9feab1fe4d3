#include "stub/proxy/trusted_roots.h"

#include "stub/blob/places.h"
#include "stub/exec/runtime.h"
#include "stub/supervisor/secrets_protocol.h"
#include "stub/system/files.h"
#include "stub/system/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_FILE = 16 << 20, MOST_REMEMBERED = 16, HASH_DIGITS = 8 };

struct collection {
    char *const *environment;
    struct queue text;
    struct identities files; /* the first that were read, since variables often name the same */
    const char *directory;
};

/* Returns the block that starts the text, or nothing if it is damaged or no certificate. One
 * damaged block makes some programs refuse the whole file. */
static struct span certificate_at(const char *text)
{
    static const char *const labels[] = {"CERTIFICATE", "TRUSTED CERTIFICATE"};
    static const char body[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \t\r\n";
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
        char first[64], last[64];
        format(first, sizeof first, "-----BEGIN %s-----", labels[i]);
        format(last, sizeof last, "-----END %s-----", labels[i]);
        if (strncmp(text, first, strlen(first)) != 0)
            continue;
        const char *end = text + strlen(first) + strspn(text + strlen(first), body);
        if (!strncmp(end, last, strlen(last)))
            return span_between(text, end + strlen(last));
    }
    return (struct span){text, 0};
}

/* False if it has none. */
static bool add_certificates(struct queue *out, const char *text)
{
    size_t before = out->end;
    /* A block may gain a line end. */
    out->room = out->end + 2 * strlen(text) + 1;
    if (!(out->bytes = realloc(out->bytes, out->room)))
        die(STATUS_SETUP, "cannot read the trusted certificates: %s", strerror(errno));
    for (; (text = strstr(text, "-----BEGIN ")); text++) {
        struct span certificate = certificate_at(text);
        queue_add(out, certificate);
        queue_add_text(out, certificate.size ? "\n" : "");
    }
    return out->end > before;
}

/* These two return the problem, or NULL. */
static const char *add_open_file(struct collection *collection, int file)
{
    struct stat status;
    if (fstat(file, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return "it is not a regular file of at most 16 MiB";
    if (identities_include(&collection->files, identity_of(&status)))
        return NULL;
    if (collection->files.count < MOST_REMEMBERED)
        collection->files.files[collection->files.count++] = identity_of(&status);
    char *text = calloc(1, (size_t)status.st_size + 1);
    const char *problem = !text || read(file, text, (size_t)status.st_size) < 0 ? strerror(errno)
                          : add_certificates(&collection->text, text)
                              ? NULL
                              : "it holds no certificate in PEM form";
    free(text);
    return problem;
}

static const char *add_file(struct collection *collection, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return strerror(errno);
    const char *problem = add_open_file(collection, file);
    close(file);
    return problem;
}

/* As in OpenSSL, only the names that `openssl rehash` makes count, such as 5ed36f99.0. */
static void add_entry(const char *name, void *context)
{
    struct collection *collection = context;
    if (strspn(name, "0123456789abcdef") == HASH_DIGITS && name[HASH_DIGITS] == '.')
        add_file(collection, make_path("%s/%s", collection->directory, name));
}

/* We have been started in the workspace, which need not be where the caller was. */
static const char *locate(const struct collection *collection, const char *path)
{
    const char *directory = places_variable(collection->environment, "PWD");
    return *path == '/' || !directory ? path : make_path("%s/%s", directory, path);
}

static const char *setting(const struct collection *collection, const char *variable)
{
    const char *value = places_variable(collection->environment, variable);
    return value && *value ? value : NULL;
}

static void add_directories(struct collection *collection, const char *list)
{
    char *rest = make_path("%s", list);
    for (const char *path; (path = strsep(&rest, ":"));)
        if (*path &&
            !files_list(collection->directory = locate(collection, path), add_entry, collection))
            say("warning: SSL_CERT_DIR names %s, which is not used: %s", path, strerror(errno));
}

static void add_system_bundle(struct collection *collection)
{
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Arch, Alpine, NixOS */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem", /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < sizeof bundles / sizeof *bundles; i++)
        if (!add_file(collection, bundles[i]))
            return;
}

struct span trusted_roots_read(char *const *environment)
{
    struct identity files[MOST_REMEMBERED];
    struct collection collection = {environment, .files = {files, 0}};
    const char *directories = setting(&collection, "SSL_CERT_DIR"), *problem;
    /* OpenSSL and Go have the system's in a file and in a directory, and each variable replaces
     * only one of those. */
    if (!directories || !setting(&collection, "SSL_CERT_FILE"))
        add_system_bundle(&collection);
    for (const char *const *variable = secret_trust_variables; *variable; variable++) {
        const char *path = setting(&collection, *variable);
        if (path && (problem = add_file(&collection, locate(&collection, path))))
            say("warning: %s names %s, which is not used: %s", *variable, path, problem);
    }
    if (directories)
        add_directories(&collection, directories);
    return collection.text.bytes ? queue_content(&collection.text) : span_of("");
}
