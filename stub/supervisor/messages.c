#include "stub/supervisor/messages.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool message_send(int link, const struct message *message, int descriptor)
{
    union control control = {.header = {.cmsg_len = CMSG_LEN(sizeof descriptor),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    struct msghdr envelope = {.msg_iov = &(struct iovec){(void *)message, sizeof *message},
                              .msg_iovlen = 1,
                              .msg_control = descriptor < 0 ? NULL : &control,
                              .msg_controllen = descriptor < 0 ? 0 : sizeof control};
    return sendmsg(link, &envelope, MSG_NOSIGNAL) == sizeof *message;
}

bool message_receive(int link, struct message *message, int *descriptor, int flags)
{
    union control control = {0};
    struct msghdr envelope = {.msg_iov = &(struct iovec){message, sizeof *message},
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = descriptor ? sizeof control : 0};
    if (recvmsg(link, &envelope, flags | MSG_CMSG_CLOEXEC) != sizeof *message)
        return false;
    message->text[sizeof message->text - 1] = '\0';
    if (descriptor && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(descriptor, CMSG_DATA(&control.header), sizeof *descriptor);
    else if (descriptor)
        *descriptor = -1;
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
