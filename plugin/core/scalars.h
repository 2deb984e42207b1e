// The values that every language stores in the same way.
#pragma once

#include "core/type.h"

namespace closure {

/// Of 1 to 16 bytes.
Node integerNode(Memory &memory, const Place &place, uint64_t size, bool isSigned);

/// IEEE half, single or double precision, or the x87's format, told apart by size.
Node realNode(Memory &memory, const Place &place, uint64_t size);

Node booleanNode(Memory &memory, const Place &place);

/// Bytes of a type that we cannot see into, in memory order.
Node bytesNode(Memory &memory, const Place &place, uint64_t size);

} // namespace closure
