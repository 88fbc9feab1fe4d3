#include "stub/proxy/refusal.h"

#include "stub/blob/format.h"
#include "stub/supervisor/messages.h"

#include <stdatomic.h>

static int supervisor = -1;

void refusal_start(int link)
{
    supervisor = link;
}

void refusal_report(const char *host, unsigned port, const char *private_address)
{
    struct message message = {MESSAGE_REFUSED, .port = port};
    message.has_address = private_address && hosts_parse_address(private_address, &message.address);
    format(message.text, sizeof message.text, "%s", host);
    message_send(supervisor, &message, -1);
}

void refusal_report_client(void)
{
    static atomic_flag was_reported = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&was_reported))
        message_send(supervisor, &(struct message){.kind = MESSAGE_FIRST_CLIENT}, -1);
}

void refusal_note(const char *text)
{
    struct message message = {.kind = MESSAGE_NOTE};
    format(message.text, sizeof message.text, "%s", text);
    message_send(supervisor, &message, -1);
}
