#include "stub/supervisor/delivery.h"

#include "stub/supervisor/messages.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* In milliseconds. */
enum {
    /* For a receiver that takes nothing, and for a server that has not even been reached. */
    LONGEST_STALL = 5000,
    LONGEST_START = 3000,
    /* A socket that has not ended may belong to a daemon, so a pause has to pass for its end. One
     * that keeps on talking gets the shorter pause after a while. */
    PAUSE = 250,
    SHORT_PAUSE = 10,
    SHORT_PAUSE_AFTER = 2000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct delivery *all;
static bool has_given_up;
static _Thread_local struct delivery *own;

void delivery_add(struct delivery *delivery, int from_command)
{
    pthread_mutex_lock(&lock);
    *delivery = (struct delivery){from_command, -1, .is_holding = from_command >= 0, .next = all,
                                  .link = &all};
    if (all)
        all->link = &delivery->next;
    all = delivery;
    pthread_mutex_unlock(&lock);
}

void delivery_remove(struct delivery *delivery)
{
    pthread_mutex_lock(&lock);
    *delivery->link = delivery->next;
    if (delivery->next)
        delivery->next->link = delivery->link;
    pthread_mutex_unlock(&lock);
}

void delivery_take_over(struct delivery *delivery)
{
    own = delivery;
}

void delivery_set_source(int from_command)
{
    pthread_mutex_lock(&lock);
    own->from_command = from_command;
    pthread_mutex_unlock(&lock);
}

void delivery_hold(int from, int to, bool is_holding)
{
    if (from != own->from_command)
        return;
    own->onward = to;
    own->is_holding = is_holding;
}

/* Its times are the milliseconds since something last happened. */
static struct tcp_info statistics_of(int peer)
{
    struct tcp_info statistics = {0};
    getsockopt(peer, IPPROTO_TCP, TCP_INFO, &statistics, &(socklen_t){sizeof statistics});
    return statistics;
}

/* A byte goes from the command's socket to ours, and then to the thread. Looking in that order, we
 * cannot miss it. */
static bool is_delivered(const struct delivery *delivery, long waited)
{
    int from = delivery->from_command, unread = 0;
    if (from < 0)
        return true;
    bool has_ended = poll(&(struct pollfd){from, POLLRDHUP, 0}, 1, 0) > 0 ||
                     statistics_of(from).tcpi_last_data_recv >=
                         (waited < SHORT_PAUSE_AFTER ? PAUSE : SHORT_PAUSE);
    ioctl(from, FIONREAD, &unread);
    return has_ended && !unread && !delivery->is_holding;
}

static bool is_stuck(const struct delivery *delivery, long waited)
{
    int onward = delivery->onward;
    if (waited >= DELIVERY_LONGEST_SECONDS * 1000L)
        return true;
    if (onward < 0)
        return statistics_of(delivery->from_command).tcpi_last_data_recv >= LONGEST_START;
    return waited >= LONGEST_STALL && statistics_of(onward).tcpi_last_data_sent >= LONGEST_STALL;
}

/* The receiver gets a reset, so that it does not take the part for the whole. */
static void give_up(struct delivery *delivery)
{
    setsockopt(delivery->onward, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
               sizeof(struct linger));
    delivery->is_done = has_given_up = true;
}

/* Returns whether any is still to be waited for. */
static bool check_all(long waited)
{
    bool is_waiting = false;
    pthread_mutex_lock(&lock);
    for (struct delivery *delivery = all; delivery; delivery = delivery->next) {
        delivery->is_done = delivery->is_done || is_delivered(delivery, waited);
        if (!delivery->is_done && is_stuck(delivery, waited))
            give_up(delivery);
        is_waiting |= !delivery->is_done;
    }
    pthread_mutex_unlock(&lock);
    return is_waiting;
}

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* With no events asked for, poll reports only that the supervisor has gone. */
void delivery_finish(int link)
{
    long started = now();
    while (check_all(now() - started))
        if (poll(&(struct pollfd){link, 0, 0}, 1, 1) > 0)
            _exit(0);
    if (!has_given_up)
        message_send(link, &(struct message){.kind = MESSAGE_DELIVERED}, -1);
    _exit(0);
}
