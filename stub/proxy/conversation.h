/* The requests and responses of one connection, where the proxy has to know what each byte is: to a
 * secret's host, or in plain HTTP to a company's proxy. It only moves bytes between queues, so
 * that it can be fuzzed; exchange.c fills and empties them.
 *
 * A request is taken only when the one before it has been answered. So a pipelined one waits, and
 * nothing is taken for a request that follows an accepted upgrade. */
#pragma once

#include "stub/proxy/heads.h"
#include "stub/proxy/masks.h"

enum { CONVERSATION_LARGEST_HEAD = 64 * 1024 };

enum flow_stage {
    STAGE_HEAD,
    STAGE_SIZED_BODY,
    STAGE_CHUNK_SIZE,
    STAGE_CHUNK_DATA,
    STAGE_CHUNK_END,
    STAGE_TRAILERS,
    STAGE_BODY_UNTIL_CLOSE,
    STAGE_COMPLETE,
    STAGE_OPAQUE, /* no longer HTTP: bytes pass as they are */
};

/* One direction. */
struct message_flow {
    struct queue in, out;
    bool input_ended;
    enum flow_stage stage;
    bool is_chunked;
    uint64_t left; /* of the body or the chunk */
    const struct mask *masks;
    struct queue held; /* the last bytes of the body so far, which a mask may yet cover */
};

struct conversation {
    struct destination destination;
    struct message_flow requests, responses;
    bool has_begun, is_last;
    bool asked_for_head, asked_for_upgrade; /* of the request that is being answered */
    bool is_over;                           /* once `responses.out` has been sent */
    bool is_broken;                         /* and the client must not take it for complete */
    char note[NOTE_SIZE];                   /* something to tell the user, or "" */
    char storage[];
};

/* Of the zeroed memory that a conversation starts in. Little of it is touched. */
size_t conversation_size(void);
void conversation_start(struct conversation *conversation, const struct destination *destination,
                        const struct mask *masks);
/* Moves what it can from each `in` to its `out`. False if nothing changed. */
bool conversation_advance(struct conversation *conversation);
/* For when the server has fallen silent, and the client may be waiting for those bytes. */
void conversation_release_held(struct conversation *conversation);
/* Whether the client has ended its input, and the server has been given all that it will get. */
bool conversation_has_sent_all(const struct conversation *conversation);
