/* Asks the kernel which Landlock it has. */
#pragma once

/* Returns the ABI, or 0 and why there is none, with the remedy. */
unsigned abi_query(const char **problem);
