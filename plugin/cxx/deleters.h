// Whether a smart pointer with a deleter of the program's own really owns its object.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

/// Whether the code of `deleter` leads to a destructor of `object`, or if `freeWillDo` frees
/// memory.
bool deletesItsObject(Address deleter, const CxxType &object, bool freeWillDo);

} // namespace closure::cxx
