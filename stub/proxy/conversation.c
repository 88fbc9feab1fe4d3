#include "stub/proxy/conversation.h"

#include "stub/blob/format.h"
#include "stub/supervisor/secrets_protocol.h"

#include <stdio.h>

enum {
    PIECE_SIZE = 16 * 1024,
    HELD_ROOM = PIECE_SIZE + 2 * SECRET_LARGEST,
    /* A step is taken only while `out` holds less than a piece, and adds a head at most. */
    OUT_ROOM = PIECE_SIZE + CONVERSATION_LARGEST_HEAD + HELD_ROOM,
    FLOW_ROOM = CONVERSATION_LARGEST_HEAD + OUT_ROOM + HELD_ROOM,
};

enum { SWITCHING_PROTOCOLS = 101, FIRST_FINAL_STATUS = 200, NO_CONTENT = 204 };
enum { NOT_MODIFIED = 304, PROXY_AUTHENTICATION_REQUIRED = 407 };

enum step { STEP_WAITS, STEP_TAKEN, STEP_MALFORMED };

size_t conversation_size(void)
{
    return sizeof(struct conversation) + 2 * (size_t)FLOW_ROOM;
}

static void start_flow(struct message_flow *flow, char *storage)
{
    flow->in = (struct queue){.bytes = storage, .room = CONVERSATION_LARGEST_HEAD};
    flow->out = (struct queue){.bytes = flow->in.bytes + flow->in.room, .room = OUT_ROOM};
    flow->held = (struct queue){.bytes = flow->out.bytes + flow->out.room, .room = HELD_ROOM};
}

void conversation_start(struct conversation *conversation, const struct destination *destination,
                        const struct mask *masks)
{
    conversation->destination = *destination;
    start_flow(&conversation->requests, conversation->storage);
    start_flow(&conversation->responses, conversation->storage + FLOW_ROOM);
    conversation->responses.masks = masks;
}

/* Chunks are cut anew, so the other side reads only sizes that we wrote. */
static void write_data(struct message_flow *flow, struct span data)
{
    char line[sizeof "0123456789abcdef\r\n"];
    if (flow->is_chunked && data.size) {
        snprintf(line, sizeof line, "%zx\r\n", data.size);
        queue_add_text(&flow->out, line);
    }
    queue_add(&flow->out, data);
    if (flow->is_chunked && data.size)
        queue_add_text(&flow->out, "\r\n");
}

static void release_held(struct message_flow *flow, size_t kept)
{
    struct span data = queue_content(&flow->held);
    data.size -= kept;
    write_data(flow, data);
    queue_take(&flow->held, data.size);
    queue_move_to_front(&flow->held);
}

static size_t pass_data(struct message_flow *flow, uint64_t most)
{
    struct span data = queue_content(&flow->in);
    data.size = data.size < PIECE_SIZE ? data.size : PIECE_SIZE;
    data.size = data.size < most ? data.size : (size_t)most;
    if (flow->masks && flow->stage != STAGE_OPAQUE) {
        queue_add(&flow->held, data);
        masks_apply(flow->masks, flow->held.bytes, flow->held.end);
        release_held(flow, masks_undecided_size(flow->masks, queue_content(&flow->held)));
    } else {
        write_data(flow, data);
    }
    queue_take(&flow->in, data.size);
    return data.size;
}

static void mask_output_from(struct message_flow *flow, size_t start)
{
    masks_apply(flow->masks, flow->out.bytes + start, flow->out.end - start);
}

static enum step wait_unless_full(const struct message_flow *flow)
{
    return queue_content(&flow->in).size == flow->in.room ? STEP_MALFORMED : STEP_WAITS;
}

static enum step pass_counted_data(struct message_flow *flow)
{
    flow->left -= pass_data(flow, flow->left);
    if (!flow->left && !flow->is_chunked)
        release_held(flow, 0);
    if (!flow->left)
        flow->stage = flow->is_chunked ? STAGE_CHUNK_END : STAGE_COMPLETE;
    return STEP_TAKEN;
}

static enum step take_chunk_line(struct message_flow *flow)
{
    struct span line = queue_content(&flow->in);
    if (!(line.size = http_line_size(line)))
        return wait_unless_full(flow);
    bool ends_chunk = flow->stage == STAGE_CHUNK_END;
    if (ends_chunk ? !span_is(line, "\r\n") : !http_read_chunk_size(line, &flow->left))
        return STEP_MALFORMED;
    flow->stage = ends_chunk ? STAGE_CHUNK_SIZE : flow->left ? STAGE_CHUNK_DATA : STAGE_TRAILERS;
    queue_take(&flow->in, line.size);
    return STEP_TAKEN;
}

static enum step pass_trailers(struct message_flow *flow)
{
    struct span block = queue_content(&flow->in);
    if (!(block.size = http_block_size(block)))
        return wait_unless_full(flow);
    if (!http_are_trailers(block))
        return STEP_MALFORMED;
    release_held(flow, 0);
    queue_add_text(&flow->out, "0\r\n");
    size_t start = flow->out.end;
    queue_add(&flow->out, block);
    mask_output_from(flow, start);
    queue_take(&flow->in, block.size);
    flow->stage = STAGE_COMPLETE;
    return STEP_TAKEN;
}

static enum step pass_body(struct message_flow *flow)
{
    switch (flow->stage) {
    case STAGE_SIZED_BODY:
    case STAGE_CHUNK_DATA:
        return pass_counted_data(flow);
    case STAGE_CHUNK_SIZE:
    case STAGE_CHUNK_END:
        return take_chunk_line(flow);
    case STAGE_TRAILERS:
        return pass_trailers(flow);
    case STAGE_BODY_UNTIL_CLOSE:
    case STAGE_OPAQUE:
        pass_data(flow, UINT64_MAX);
        return STEP_TAKEN;
    default:
        return STEP_WAITS;
    }
}

static void begin_body(struct message_flow *flow, const struct head *head)
{
    flow->is_chunked = head->framing == BODY_CHUNKED;
    flow->left = head->body_size;
    flow->stage = flow->is_chunked ? STAGE_CHUNK_SIZE
                  : flow->left     ? STAGE_SIZED_BODY
                                   : STAGE_COMPLETE;
}

/* What the server has not been sent yet is dropped, so that a bad request loses its head too. */
static enum step fail(struct conversation *conversation, const char *status, const char *message)
{
    queue_clear(&conversation->requests.out);
    conversation->is_over = true;
    if (conversation->responses.stage == STAGE_HEAD)
        heads_write_answer(status, message, &conversation->responses.out);
    else
        conversation->is_broken = conversation->responses.stage != STAGE_COMPLETE;
    return STEP_TAKEN;
}

/* A company's proxy would take anything that we did not check for a request of ours. */
static bool may_be_opaque(const struct conversation *conversation)
{
    return !conversation->has_begun && !conversation->destination.proxy_fields;
}

static enum step become_opaque(struct conversation *conversation)
{
    conversation->requests.stage = conversation->responses.stage = STAGE_OPAQUE;
    conversation->requests.is_chunked = conversation->responses.is_chunked = false;
    conversation->has_begun = true;
    return STEP_TAKEN;
}

/* Some servers leave such a body unread, and would take it for the start of the next request. That
 * one's head, with its secret, could then become the body of an upload. */
static bool may_leave_body_unread(const struct request_head *request)
{
    return (request->head.framing == BODY_CHUNKED || request->head.body_size) &&
           (span_is(request->method, "GET") || span_is(request->method, "HEAD") ||
            span_is(request->method, "OPTIONS"));
}

static enum step forward_request(struct conversation *conversation,
                                 const struct request_head *request)
{
    struct message_flow *flow = &conversation->requests;
    const struct destination *destination = &conversation->destination;
    if (destination->proxy_fields && span_is(request->method, "TRACE"))
        return fail(conversation, "405 Method Not Allowed",
                    "the answer to TRACE could repeat the password of the caller's proxy");
    if (destination->proxy_fields && heads_ask_for_another_server(destination, request))
        return fail(conversation, "421 Misdirected Request", "this connection is to another host");
    heads_write_request(destination, request, &flow->out, conversation->note);
    conversation->has_begun = true;
    conversation->is_last = destination->takes_one_request || may_leave_body_unread(request);
    conversation->asked_for_head = span_is(request->method, "HEAD");
    conversation->asked_for_upgrade = request->head.has_upgrade && !destination->proxy_fields;
    begin_body(flow, &request->head);
    return flow->out.overflowed ? STEP_MALFORMED : STEP_TAKEN;
}

static enum step pass_request_head(struct conversation *conversation)
{
    struct message_flow *flow = &conversation->requests;
    struct span block = queue_content(&flow->in);
    struct request_head request;
    if (may_be_opaque(conversation) && !span_starts_with(block, "\r") &&
        http_begins_request(block) == GUESS_NO)
        return become_opaque(conversation);
    if (!(block.size = http_block_size(block)))
        return wait_unless_full(flow);
    queue_take(&flow->in, block.size);
    /* Old clients send an empty line after a body. */
    if (span_is(block, "\r\n"))
        return STEP_TAKEN;
    if (!http_read_request(block, &request) || request.form == TARGET_TUNNEL)
        return STEP_MALFORMED;
    return forward_request(conversation, &request);
}

static void begin_response_body(struct conversation *conversation,
                                const struct response_head *response)
{
    struct message_flow *flow = &conversation->responses;
    if (conversation->asked_for_head || response->status == NO_CONTENT ||
        response->status == NOT_MODIFIED) {
        flow->stage = STAGE_COMPLETE;
        return;
    }
    begin_body(flow, &response->head);
    if (response->head.framing == BODY_UNDECLARED)
        flow->stage = STAGE_BODY_UNTIL_CLOSE;
}

static enum step forward_response(struct conversation *conversation,
                                  const struct response_head *response)
{
    struct message_flow *flow = &conversation->responses;
    bool is_final = response->status >= FIRST_FINAL_STATUS;
    bool has_whole_request = conversation->requests.stage == STAGE_COMPLETE;
    bool switches = response->status == SWITCHING_PROTOCOLS;
    if (switches && !(conversation->asked_for_upgrade && has_whole_request))
        return STEP_MALFORMED;
    /* Whether a server that answers early reads the rest of the body cannot be known. */
    conversation->is_last |= is_final && !has_whole_request;
    size_t start = flow->out.end;
    heads_write_response(response, is_final && conversation->is_last, &flow->out);
    mask_output_from(flow, start);
    if (is_final)
        begin_response_body(conversation, response);
    return switches ? become_opaque(conversation) : STEP_TAKEN;
}

static enum step pass_response_head(struct conversation *conversation)
{
    struct message_flow *flow = &conversation->responses;
    struct span block = queue_content(&flow->in);
    struct response_head response;
    if (may_be_opaque(conversation))
        return become_opaque(conversation);
    /* Nothing was asked, so this is the server's notice that it closes an idle connection. */
    if (conversation->requests.stage == STAGE_HEAD) {
        conversation->is_over = true;
        return STEP_TAKEN;
    }
    if (!(block.size = http_block_size(block)))
        return wait_unless_full(flow);
    queue_take(&flow->in, block.size);
    if (!http_read_response(block, &response))
        return STEP_MALFORMED;
    if (response.status != PROXY_AUTHENTICATION_REQUIRED || !conversation->destination.proxy_fields)
        return forward_response(conversation, &response);
    format(conversation->note, NOTE_SIZE,
           "the caller's proxy answered 407 for %s: it wants another user name or password",
           conversation->destination.server.host);
    return fail(conversation, "502 Bad Gateway", conversation->note);
}

static bool can_step(const struct message_flow *flow)
{
    return !queue_is_empty(&flow->in) && flow->out.end < PIECE_SIZE;
}

static enum step step_requests(struct conversation *conversation)
{
    struct message_flow *flow = &conversation->requests;
    enum step step = !can_step(flow)             ? STEP_WAITS
                     : flow->stage == STAGE_HEAD ? pass_request_head(conversation)
                                                 : pass_body(flow);
    if (step != STEP_MALFORMED)
        return step;
    return fail(conversation, "400 Bad Request",
                "the request is malformed or ambiguous, or its head is over 64 KiB");
}

static enum step step_responses(struct conversation *conversation)
{
    struct message_flow *flow = &conversation->responses;
    enum step step = !can_step(flow)             ? STEP_WAITS
                     : flow->stage == STAGE_HEAD ? pass_response_head(conversation)
                                                 : pass_body(flow);
    if (step != STEP_MALFORMED)
        return step;
    format(conversation->note, NOTE_SIZE,
           "%s sent a response that is malformed or ambiguous, or whose head is over 64 KiB",
           conversation->destination.server.host);
    return fail(conversation, "502 Bad Gateway", conversation->note);
}

/* Only for when no step can be taken: what is left in `in` is then a part that will never be whole.
 */
static bool has_run_dry(const struct message_flow *flow)
{
    return flow->input_ended && flow->out.end < PIECE_SIZE;
}

/* When the server has gone, the client sees what it would have seen without us. */
static enum step step_at_rest(struct conversation *conversation)
{
    struct message_flow *requests = &conversation->requests, *responses = &conversation->responses;
    bool is_answered = requests->stage == STAGE_COMPLETE && responses->stage == STAGE_COMPLETE &&
                       queue_is_empty(&requests->out);
    if (is_answered && !conversation->is_last) {
        requests->stage = responses->stage = STAGE_HEAD;
        return STEP_TAKEN;
    }
    bool client_is_done =
        has_run_dry(requests) && (requests->stage == STAGE_HEAD ||
                                  (responses->stage == STAGE_COMPLETE && !requests->out.end));
    if (!is_answered && !client_is_done && !has_run_dry(responses))
        return STEP_WAITS;
    release_held(responses, 0);
    conversation->is_over = true;
    return STEP_TAKEN;
}

bool conversation_advance(struct conversation *conversation)
{
    bool changed = false;
    while (!conversation->is_over && (step_requests(conversation) || step_responses(conversation) ||
                                      step_at_rest(conversation)))
        changed = true;
    return changed;
}

void conversation_release_held(struct conversation *conversation)
{
    if (queue_is_empty(&conversation->responses.out))
        release_held(&conversation->responses, 0);
}

bool conversation_has_sent_all(const struct conversation *conversation)
{
    const struct message_flow *flow = &conversation->requests;
    return flow->input_ended && queue_is_empty(&flow->out) &&
           (queue_is_empty(&flow->in) || flow->stage != STAGE_COMPLETE);
}
