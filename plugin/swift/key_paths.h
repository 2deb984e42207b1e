// Key paths, which are class instances with their components after their fields.
#pragma once

#include "swift/heap_object.h"

namespace closure::swift {

/// `\Clock.name`, or nothing if the object is not a key path. Only stored properties have names.
std::optional<std::string> spellKeyPath(Runtime &runtime, const HeapObject &object);

} // namespace closure::swift
