/* On a Mac, $CONFIG and its like are in ~/Library. Many tools use ~/.config and its like there too,
 * and this finds their files. On Linux each function returns the place that it is given. */
#pragma once

#include "compiler/host/roots.h"

/* For a tool that follows the XDG rules on every system: $CONFIG/git is ~/.config/git, unless
 * XDG_CONFIG_HOME has moved it. */
struct place macos_xdg_place(struct arena *arena, const struct roots *roots, struct place place);
/* The same for uv, which prefers its former cache and data directories in ~/Library if they exist.
 * Creating one would make uv outside the sandbox lose sight of what it has installed. */
struct place macos_uv_place(struct host *host, const struct roots *roots, struct place place);
