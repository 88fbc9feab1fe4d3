#include "stub/supervisor/refusals.h"

enum { MOST_LISTED = 64 };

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

void refusals_add(struct refusals *refusals, const struct message *message)
{
    char line[3 * MESSAGE_TEXT_SIZE];
    describe(message, line, sizeof line);
    if (path_list_has(refusals->lines, line))
        return;
    refusals->has_more = refusals->count == MOST_LISTED;
    if (refusals->has_more)
        return;
    refusals->count++;
    path_list_add(&refusals->lines, make_path("%s", line));
}

static void print_oldest_first(const struct path_list *lines)
{
    if (!lines)
        return;
    print_oldest_first(lines->next);
    say("%s", lines->path);
}

void refusals_print(const struct refusals *refusals)
{
    print_oldest_first(refusals->lines);
    if (refusals->has_more)
        say("and more; only the first %u are listed", MOST_LISTED);
}
