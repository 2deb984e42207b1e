// Where the types of C, C++ and Objective-C keep their references, for the heap commands.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

void listReferences(const CxxType &type, References &references);

/// Claims the object at `address`, and traces it as the class that it is at run time.
void traceOwned(const CxxType &type, Address address, Tracer &tracer);

} // namespace closure::cxx
