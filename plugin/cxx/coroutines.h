// A coroutine handle, as a closure whose captures are the variables kept in its frame.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

/// The frame that starts at `address`, if one does.
std::optional<Node> coroutineFrameAt(Runtime &runtime, Address address);

/// The kind of the frame at `address`, if it is one. All with its resume function are of that kind.
std::optional<ObjectKind> coroutineKindAt(Runtime &runtime, Address address, Site &site);

Node coroutineNode(const CxxType &type, const Place &place, Reader &reader);

} // namespace closure::cxx
