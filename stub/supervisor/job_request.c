#include "stub/supervisor/launcher.h"
#include "stub/system/launcher/passing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static struct {
    struct launcher_request head;
    char texts[LAUNCHER_LARGEST_INLINE];
} received;

static char *read_texts(int file, size_t size)
{
    char *texts = size <= LAUNCHER_LARGEST_TEXT ? malloc(size) : NULL;
    if (!texts || pread(file, texts, size, 0) == (ssize_t)size)
        return texts;
    free(texts);
    return NULL;
}

static bool has_its_texts(const struct job_request *request)
{
    const struct launcher_request *head = &request->head;
    uint64_t count = 0;
    for (size_t i = 0; i < head->text_size; i++)
        count += !request->texts[i];
    return count == 1ULL + head->argument_count + head->variable_count + head->path_count &&
           !request->texts[head->text_size - 1];
}

static bool has_sound_numbers(const struct launcher_request *head)
{
    bool are_sound = head->descriptor_count > STDERR_FILENO &&
                     head->descriptor_count <= LAUNCHER_MOST_DESCRIPTORS;
    for (int i = 0; are_sound && i < (int)head->descriptor_count; i++)
        are_sound = i <= STDERR_FILENO ? head->numbers[i] == i
                                       : head->numbers[i] > STDERR_FILENO &&
                                             head->numbers[i] <= LAUNCHER_HIGHEST_DESCRIPTOR;
    return are_sound;
}

/* Fewer descriptors come than were sent if we have run out of them. */
static bool unpack(size_t size, const int *descriptors, size_t count, struct job_request *request)
{
    const struct launcher_request *head = &received.head;
    bool is_inline = head->text_size <= LAUNCHER_LARGEST_INLINE;
    if (size != sizeof *head + (is_inline ? head->text_size : 0) || !has_sound_numbers(head) ||
        count != 1 + head->descriptor_count + !is_inline)
        return false;
    request->head = *head;
    request->texts =
        is_inline ? received.texts : read_texts(descriptors[count - 1], head->text_size);
    memcpy(request->descriptors, descriptors + 1, head->descriptor_count * sizeof(int));
    return request->texts && has_its_texts(request);
}

static void free_texts(const struct job_request *request)
{
    if (request->texts != received.texts)
        free(request->texts);
}

bool job_request_receive(int control, struct job_request *request)
{
    int descriptors[PASSING_MOST_DESCRIPTORS];
    size_t count = PASSING_MOST_DESCRIPTORS;
    ssize_t size =
        passing_receive(control, &received, sizeof received, descriptors, &count, MSG_DONTWAIT);
    bool is_open = size > 0 || (size < 0 && errno == EAGAIN);
    *request = (struct job_request){.channel = -1};
    bool is_whole = size > 0 && unpack((size_t)size, descriptors, count, request);
    while (count > (is_whole ? 1 + request->head.descriptor_count : 0))
        close(descriptors[--count]);
    if (is_whole)
        request->channel = descriptors[0];
    else
        free_texts(request);
    return is_open;
}

void job_request_release(struct job_request *request)
{
    for (size_t i = 0; i < request->head.descriptor_count; i++)
        close(request->descriptors[i]);
    free_texts(request);
}

static char **take_texts(char **next, size_t count)
{
    char **texts = reserve((count + 1) * sizeof *texts);
    for (size_t i = 0; i < count; i++, *next += strlen(*next) + 1)
        texts[i] = *next;
    return texts;
}

void job_request_apply(const struct job_request *request, struct launch *launch)
{
    const struct launcher_request *head = &request->head;
    char *next = request->texts + strlen(request->texts) + 1;
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        must(dup2(request->descriptors[number], number), "take the command's descriptors");
    if (head->umask >= 0)
        umask((mode_t)head->umask);
    launch->start_directory = *request->texts ? request->texts : NULL;
    launch->command = head->argument_count ? take_texts(&next, head->argument_count) : NULL;
    launch->parent_environment = take_texts(&next, head->variable_count);
    launch->given_paths = (const char **)take_texts(&next, head->path_count);
    launch->given_count = head->path_count;
}

int job_request_place_descriptors(const struct job_request *request, struct launch *launch)
{
    static const char action[] = "take the command's descriptors";
    const struct launcher_request *head = &request->head;
    int aside[LAUNCHER_MOST_DESCRIPTORS], above = 0;
    size_t count = head->descriptor_count, first = STDERR_FILENO + 1;
    launch->kept_count = 0;
    if (count == first)
        return request->channel;
    for (size_t i = first; i < count; i++)
        above = head->numbers[i] >= above ? head->numbers[i] + 1 : above;
    int channel = (int)must(fcntl(request->channel, F_DUPFD_CLOEXEC, above), action);
    for (size_t i = first; i < count; i++)
        aside[i] = (int)must(fcntl(request->descriptors[i], F_DUPFD_CLOEXEC, above), action);
    for (size_t i = first; i < count; i++)
        launch->kept[launch->kept_count++] = (int)must(dup2(aside[i], head->numbers[i]), action);
    return channel;
}
