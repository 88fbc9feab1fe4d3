/* All that the proxy does before it is confined. */
#include "stub/exec/landlock.h"
#include "stub/proxy/connection.h"
#include "stub/proxy/lookup.h"
#include "stub/proxy/settings.h"
#include "stub/proxy/tls.h"
#include "stub/proxy/trusted_roots.h"
#include "stub/supervisor/messages.h"
#include "stub/supervisor/secrets_protocol.h"
#include "stub/system/beneath.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

static struct proxy_settings settings;
const struct proxy_settings *const proxy_settings = &settings;

static const char *make_placeholder(void)
{
    uint8_t random[SECRET_RANDOM_DIGITS];
    char digits[SECRET_RANDOM_DIGITS + 1] = {0};
    must(getrandom(random, sizeof random, 0), "make a placeholder");
    for (size_t i = 0; i < sizeof random; i++)
        digits[i] = "0123456789abcdef"[random[i] % 16];
    return make_path(SECRET_PLACEHOLDER_PREFIX "%s", digits);
}

/* The supervisor has checked the value. */
static const struct secret *add_secret(const struct launch *launch, struct blob_record record)
{
    const char *name = secret_name(record.data);
    const struct secret *same = settings.secrets;
    while (same && strcmp(same->name, name) != 0)
        same = same->next;
    struct secret *secret = reserve(sizeof *secret);
    *secret = (struct secret){record, name, places_variable(launch->parent_environment, name),
                              same ? same->placeholder : make_placeholder(), settings.secrets};
    if (!secret->value)
        die(STATUS_USAGE, "%s is not set", name);
    if (!same && (!masks_add(&settings.masks, secret->value) ||
                  !masks_add(&settings.forwarder_masks, secret->value)))
        must(-1, "start the proxy");
    return settings.secrets = secret;
}

static void write_all(int file, const void *bytes, size_t size)
{
    must(write(file, bytes, size) == (ssize_t)size ? 0 : -1, "hand over the placeholders");
}

static void start_secrets(const struct launch *launch, int link)
{
    int file = (int)must(memfd_create("placeholders", MFD_CLOEXEC), "hand over the placeholders");
    BLOB_EACH (record, &launch->blob, BLOB_SECRETS)
        write_all(file, add_secret(launch, record)->placeholder, SECRET_PLACEHOLDER_SIZE);
    struct span roots = trusted_roots_read(launch->parent_environment);
    tls_start(settings.secrets, roots, file);
    write_all(file, roots.at, roots.size);
    if (!message_send(link, &(struct message){.kind = MESSAGE_PLACEHOLDERS}, file))
        _exit(0);
    close(file);
}

static void mask_credentials(const struct company_proxy *proxy)
{
    static const char field[] = "Proxy-Authorization: Basic ";
    if (!*proxy->fields || proxy->problem)
        return;
    struct span encoded = span_between(proxy->fields + strlen(field), strchr(proxy->fields, '\r'));
    const char *password = proxy->credentials + strcspn(proxy->credentials, ":") + 1;
    if (!masks_add_exactly(&settings.forwarder_masks, encoded) ||
        !masks_add(&settings.forwarder_masks, password))
        must(-1, "start the proxy");
}

static void grant_reading(struct launch *launch, const char *path)
{
    int directory = open(path, O_NAME_ONLY);
    if (directory >= 0) {
        landlock_grant(launch, directory, BLOB_READ);
        close(directory);
    }
}

/* Directories, because resolv.conf is replaced whenever the machine changes networks. */
static void confine(struct launch *launch)
{
    static const char *const lookups[] = {"/etc/resolv.conf", "/etc/hosts"};
    landlock_start(launch);
    grant_reading(launch, "/etc");
    for (size_t i = 0; i < sizeof lookups / sizeof *lookups; i++) {
        char real[BLOB_PATH_SIZE] = {0};
        int file = open(lookups[i], O_NAME_ONLY);
        if (file >= 0 &&
            readlink(make_path("/proc/self/fd/%u", (unsigned)file), real, sizeof real - 1) > 0) {
            *strrchr(real, '/') = '\0';
            grant_reading(launch, *real ? real : lookups[i]);
        }
    }
    launch->drops_all_capabilities = true;
    launch_confine(launch);
}

void connection_start(struct launch *launch, int link)
{
    const struct company_proxies *company = &settings.company;
    signal(SIGPIPE, SIG_IGN);
    company_proxy_read(launch->parent_environment, &settings.company);
    /* No core dump, and no other process of the user's, gets at the values or the key. */
    if (launch->blob.counts[BLOB_SECRETS] || *company->for_http.fields || *company->for_rest.fields)
        must(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0), "protect the proxy's memory");
    if (launch->blob.counts[BLOB_SECRETS])
        start_secrets(launch, link);
    mask_credentials(&company->for_http);
    lookup_start();
    confine(launch);
}
