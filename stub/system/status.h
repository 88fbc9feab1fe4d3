/* The exit statuses that are ours rather than the command's, and the version. */
#pragma once

#define BULLE_VERSION "0.2.0"

enum status {
    STATUS_FINDING = 1, /* an audit's answer: denied, wider, or not clean */
    STATUS_USAGE = 2,
    STATUS_NO_BACK_END = 3,
    STATUS_POLICY = 4,
    STATUS_SETUP = 5,
    STATUS_DENIED = 77, /* by bulle gate */
    STATUS_TIMEOUT = 124,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};
