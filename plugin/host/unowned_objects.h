// Objects of make_shared that have no owner left, though a weak_ptr keeps their memory.
#pragma once

#include "host/session.h"

namespace closure {

bool isInUnownedObject(Debuggee &debuggee, Address address);

/// Whether any thread may be within the release of a shared_ptr, which runs the destructor.
bool mayBeReleasing(lldb::SBProcess &process);

} // namespace closure
