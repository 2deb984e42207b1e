// C++'s wrappers, by the names that LLDB gives their types.
#pragma once

#include "core/memory.h"

#include <lldb/API/SBType.h>

#include <set>

namespace closure {

/// One for each wrapper in the table. LLDB tries each on every type that it meets. It rejects a
/// name at once if that lacks the pattern's longest fixed text, which a single pattern would not
/// have.
std::set<std::string> wrapperPatterns();

/// An empty wrapper has no thunk to recognise it by, so here its type must be taken on trust.
bool isEmptyWrapper(lldb::SBType type, Address address, Memory &memory);

} // namespace closure
