/* Base64 with padding, as Basic authentication has it. OpenSSL's is not used, because a company's
 * proxy needs this in a build that has no OpenSSL. */
#pragma once

#include "stub/proxy/span.h"

void base64_encode(struct span bytes, struct queue *out);
/* False if the text is not base64. */
bool base64_decode(struct span text, struct queue *out);
