#include "stub/supervisor/messages.h"

#include "stub/system/launcher/passing.h"

#include <errno.h>

bool message_send(int link, const struct message *message, int descriptor)
{
    return passing_send(link, &(struct iovec){(void *)message, sizeof *message}, 1, &descriptor,
                        descriptor >= 0, 0);
}

bool message_receive(int link, struct message *message, int *descriptor, int flags)
{
    size_t count = descriptor != NULL;
    if (descriptor)
        *descriptor = -1;
    if (passing_receive(link, message, sizeof *message, descriptor, &count, flags) !=
        sizeof *message)
        return false;
    message->text[sizeof message->text - 1] = '\0';
    return true;
}

int message_ask_for_socket(int link, struct message request)
{
    int made;
    if (!message_send(link, &request, -1) || !message_receive(link, &request, &made, 0))
        return -1;
    errno = request.port ? (int)request.port : EMFILE;
    return made;
}
