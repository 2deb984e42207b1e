// C++'s wrappers, by the names that LLDB gives their types.
#pragma once

#include "core/memory.h"

#include <lldb/API/SBType.h>

namespace closure {

/// Matches the type of every row in the table of wrappers.
std::string wrapperPattern();

/// An empty wrapper has no thunk to recognise it by, so here its type must be taken on trust.
bool isEmptyWrapper(lldb::SBType type, Address address, Memory &memory);

} // namespace closure
