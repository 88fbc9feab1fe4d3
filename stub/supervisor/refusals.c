#include "stub/supervisor/refusals.h"

#include "stub/supervisor/status.h"

#include <sys/socket.h>

enum { MOST_LISTED = 64, MOST_REPORTED = 1024 };

static void spell(char *out, size_t room, const char *host, unsigned port)
{
    format(out, room, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
}

static void describe(const struct message *message, char *line, size_t room)
{
    char address[HOSTS_ADDRESS_TEXT_SIZE], wanted[MESSAGE_TEXT_SIZE], needed[MESSAGE_TEXT_SIZE];
    hosts_format_address(&message->address, address);
    spell(wanted, sizeof wanted, message->text, message->port);
    spell(needed, sizeof needed, message->has_address ? address : message->text, message->port);
    if (message->kind == MESSAGE_NOTE)
        format(line, room, "%s", message->text);
    else if (!message->port)
        format(line, room, "denied: look up %s: add --allow-host %s", message->text, message->text);
    else
        format(line, room, "denied: connect %s%s: add --allow-host %s", wanted,
               message->has_address ? ", which is at a private address" : "", needed);
}

static struct event event_of(const struct message *message)
{
    struct event event = {message->kind == MESSAGE_NOTE ? EVENT_NOTE : EVENT_DENIED,
                          .port = message->port};
    describe(message, event.message, sizeof event.message);
    if (event.kind == EVENT_DENIED)
        format(event.host, sizeof event.host, "%s", message->text);
    if (message->has_address)
        hosts_format_address(&message->address, event.address);
    return event;
}

void refusals_add(struct refusals *refusals, const struct message *message)
{
    struct event event = event_of(message);
    refusals->total += event.kind == EVENT_DENIED;
    if (refusals->session) {
        send(refusals->session, &event, sizeof event, MSG_NOSIGNAL | MSG_DONTWAIT);
        return;
    }
    if (path_list_has(refusals->lines, event.message) ||
        (refusals->has_more =
             refusals->count == (status_is_wanted() ? MOST_REPORTED : MOST_LISTED)))
        return;
    refusals->count++;
    path_list_add(&refusals->lines, make_path("%s", event.message));
    if (event.kind == EVENT_DENIED)
        status_report(&event);
}

static void print_oldest_first(const struct path_list *lines)
{
    if (!lines)
        return;
    print_oldest_first(lines->next);
    if (!status_is_wanted() || strncmp(lines->path, "denied: ", strlen("denied: ")) != 0)
        say("%s", lines->path);
}

void refusals_print(const struct refusals *refusals)
{
    print_oldest_first(refusals->lines);
    if (refusals->has_more && !status_is_wanted())
        say("note: more were refused; only the first %u are listed", MOST_LISTED);
}
