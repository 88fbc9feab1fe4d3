/* What the proxy takes from its environment as it starts. Nothing changes it afterwards. */
#pragma once

#include "stub/proxy/company_proxy.h"
#include "stub/proxy/credentials.h"
#include "stub/proxy/masks.h"

struct proxy_settings {
    const struct secret *secrets;
    struct company_proxies company;
    /* Of the secrets; and of those and the password, for where the company's proxy reads requests.
     */
    struct mask *masks, *forwarder_masks;
};

extern const struct proxy_settings *const proxy_settings;
