#include "stub/system/launcher/passing.h"

#if defined(__linux__)

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(PASSING_MOST_DESCRIPTORS * sizeof(int))];
};

bool passing_send(int socket, struct iovec *parts, int part_count, const int *descriptors,
                  size_t count, int flags)
{
    union control control = {.header = {.cmsg_len = (socklen_t)CMSG_LEN(count * sizeof(int)),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS}};
    struct msghdr envelope = {.msg_iov = parts, .msg_iovlen = (unsigned char)part_count};
    if (count) {
        memcpy(CMSG_DATA(&control.header), descriptors, count * sizeof(int));
        envelope.msg_control = &control;
        envelope.msg_controllen = (socklen_t)CMSG_SPACE(count * sizeof(int));
    }
    while (sendmsg(socket, &envelope, flags | MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

ssize_t passing_receive(int socket, void *bytes, size_t room, int *descriptors, size_t *count,
                        int flags)
{
    union control control = {0};
    struct msghdr envelope = {.msg_iov = &(struct iovec){bytes, room},
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen =
                                  *count ? (socklen_t)CMSG_LEN(*count * sizeof(int)) : 0};
    ssize_t size;
    /* A reset only says that the peer left something unread. What it sent is still queued. */
    while ((size = recvmsg(socket, &envelope, flags | MSG_CMSG_CLOEXEC)) < 0 &&
           (errno == EINTR || errno == ECONNRESET))
        ;
    *count = size >= 0 && control.header.cmsg_type == SCM_RIGHTS
                 ? (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int)
                 : 0;
    if (*count)
        memcpy(descriptors, CMSG_DATA(&control.header), *count * sizeof(int));
    return size;
}

#endif
