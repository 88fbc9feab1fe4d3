#include "stub/proxy/stand_ins.h"

#include "stub/exec/runtime.h"
#include "stub/proxy/refusal.h"
#include "stub/supervisor/sockets.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Under a wildcard the command chooses the names, and must leave descriptors for connections. */
enum { MOST_NAMES = 100000, MOST_LISTENERS = 4096 };

struct listening_port {
    unsigned port;
    struct listening_port *next;
};

struct stand_in {
    const char *name;
    struct ip_address address;
    struct listening_port *ports;
    struct stand_in *next; /* in the hosts file */
};

static struct {
    const struct blob *blob;
    int link;
    void (*watch)(int listener);
    struct stand_in *hosts_file;
    pthread_mutex_t lock; /* of the rest, and of reserve's memory */
    void *by_name, *by_address;
    unsigned names, listeners;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

void stand_ins_start(const struct blob *blob, int link, void (*watch)(int listener))
{
    table.blob = blob;
    table.link = link;
    table.watch = watch;
}

static struct stand_in *new_stand_in(const char *name, struct ip_address address)
{
    struct stand_in *made = reserve(sizeof *made);
    *made = (struct stand_in){make_path("%s", name), .address = address};
    return made;
}

void stand_ins_add_from_hosts_file(const struct message *entry)
{
    struct stand_in *added = new_stand_in(entry->text, entry->address);
    added->next = table.hosts_file;
    table.hosts_file = added;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct stand_in *)a)->name, ((const struct stand_in *)b)->name);
}

static int compare_addresses(const void *a, const void *b)
{
    return memcmp(&((const struct stand_in *)a)->address, &((const struct stand_in *)b)->address,
                  sizeof(struct ip_address));
}

static bool is_listed(const struct ip_address *address)
{
    char text[HOSTS_ADDRESS_TEXT_SIZE];
    hosts_format_address(address, text);
    return hosts_is_listed(table.blob, text);
}

static struct ip_address next_free_address(void)
{
    struct ip_address address = SOCKETS_BEFORE_STAND_INS;
    do {
        unsigned number = ++table.names + 1;
        address.bytes[13] = (uint8_t)(SOCKETS_BEFORE_STAND_INS.bytes[13] + (number >> 16));
        address.bytes[14] = (uint8_t)(number >> 8);
        address.bytes[15] = (uint8_t)number;
    } while (is_listed(&address));
    return address;
}

/* NULL if there are too many. */
static struct stand_in *find_or_add(const char *name)
{
    struct stand_in **found =
        tfind(&(struct stand_in){.name = name}, &table.by_name, compare_names);
    if (found || table.names >= MOST_NAMES)
        return found ? *found : NULL;
    struct stand_in *added = new_stand_in(name, next_free_address());
    return tsearch(added, &table.by_address, compare_addresses) &&
                   tsearch(added, &table.by_name, compare_names)
               ? added
               : NULL;
}

struct opening {
    struct stand_in *stand_in;
    int error;
    unsigned failed_port;
};

static void listen_at(unsigned port, void *context)
{
    struct opening *opening = context;
    struct listening_port **last = &opening->stand_in->ports;
    while (*last && (*last)->port != port)
        last = &(*last)->next;
    /* The listeners of '*' take every address. */
    if (*last || hosts_is_direct_port(table.blob, NULL, port))
        return;
    struct message request = {MESSAGE_WANT_LISTENER, port, .address = opening->stand_in->address};
    errno = EMFILE;
    int listener =
        table.listeners < MOST_LISTENERS ? message_ask_for_socket(table.link, request) : -1;
    if (listener < 0) {
        *opening = (struct opening){opening->stand_in, errno, port};
        return;
    }
    *last = reserve(sizeof **last);
    (*last)->port = port;
    table.listeners++;
    table.watch(listener);
}

static void note_failure(const char *name, const struct opening *opening)
{
    char note[MESSAGE_TEXT_SIZE];
    if (opening->error == EADDRINUSE)
        format(note, sizeof note,
               "%s did not resolve, because a server of the command's has port %u on every "
               "address; bind that server to 127.0.0.1",
               name, opening->failed_port);
    else
        format(note, sizeof note, "some listed names did not resolve: %s",
               opening->error == EMFILE ? "too many were looked up" : strerror(opening->error));
    refusal_note(note);
}

bool stand_ins_assign(const char *name, struct ip_address *address)
{
    pthread_mutex_lock(&table.lock);
    struct opening opening = {.stand_in = find_or_add(name)};
    if (opening.stand_in) {
        hosts_each_direct_port(table.blob, name, listen_at, &opening);
        *address = opening.stand_in->address;
    } else {
        opening.error = EMFILE;
    }
    pthread_mutex_unlock(&table.lock);
    if (opening.error)
        note_failure(name, &opening);
    return !opening.error;
}

/* Several listed hosts may have the address. The one with a secret needs its connections most. */
static const char *choose_from_hosts_file(const struct stand_in *wanted, unsigned port)
{
    const char *chosen = wanted->name;
    for (const struct stand_in *entry = table.hosts_file; entry; entry = entry->next)
        if (compare_addresses(entry, wanted) == 0 &&
            hosts_find(table.blob, entry->name, port) >= 0 &&
            !hosts_has_secret(table.blob, chosen, port))
            chosen = entry->name;
    return chosen;
}

void stand_ins_find_host(const struct ip_address *address, unsigned port, char host[DNS_NAME_SIZE])
{
    char literal[HOSTS_ADDRESS_TEXT_SIZE];
    hosts_format_address(address, literal);
    const struct stand_in wanted = {literal, .address = *address};
    pthread_mutex_lock(&table.lock);
    struct stand_in **found = tfind(&wanted, &table.by_address, compare_addresses);
    const char *name = found ? (*found)->name : choose_from_hosts_file(&wanted, port);
    pthread_mutex_unlock(&table.lock);
    format(host, DNS_NAME_SIZE, "%s", name);
}

bool stand_ins_find_host_without_port(const struct ip_address *address, unsigned port,
                                      char host[DNS_NAME_SIZE])
{
    stand_ins_find_host(address, port, host);
    bool has_listener = hosts_is_direct_port(table.blob, host, port);
    for (const struct stand_in *entry = table.hosts_file; entry; entry = entry->next) {
        if (memcmp(&entry->address, address, sizeof *address) != 0)
            continue;
        has_listener |= hosts_is_direct_port(table.blob, entry->name, port);
        if (!hosts_is_listed(table.blob, host))
            format(host, DNS_NAME_SIZE, "%s", entry->name);
    }
    return !has_listener && !hosts_is_direct_port(table.blob, NULL, port) &&
           hosts_is_listed(table.blob, host);
}
