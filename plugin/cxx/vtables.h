// What a vtable tells about an object, with or without RTTI.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

/// The symbol of the vtable that `pointer`, an object's first word, points into.
std::optional<Symbol> vtableAt(Program &program, Address pointer);

/// The most derived class of an object whose first word is `pointer`, or null.
TypeRef classOfVtable(Runtime &runtime, Address pointer);

/// Where the whole object starts, given any polymorphic part of it.
Address wholeObject(Memory &memory, Address address);

struct TypedObject {
  TypeRef type;
  Address address;
};

/// The whole object of which the `declared` at `address` is a part, or else that itself.
TypedObject dynamicObject(const CxxType &declared, Address address);

} // namespace closure::cxx
