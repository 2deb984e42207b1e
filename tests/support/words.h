// Look-ups in the answer of `closure memory`. Each fails the test if nothing is at the address.
#pragma once

#include "support/json.h"

namespace live {

/// One of the answer's `words` or `regions`.
Json entryAt(const Json &list, uint64_t address);
uint64_t rawAt(const Json &memory, uint64_t address);
std::string meaningAt(const Json &memory, uint64_t address);

} // namespace live
