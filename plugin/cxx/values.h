// Values of the language's own types: numbers, enums, pointers, arrays and classes.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

Node openValue(const CxxType &type, const Place &place, Reader &reader);

/// A string of `length` characters of `width` bytes each.
Node textNode(Reader &reader, const Place &place, uint64_t length, uint64_t width);

/// What a pointer or a smart pointer leads to, as the class that it is at run time. If it has
/// members, the head is its address.
Node pointeeNode(const CxxType &type, Address address, Reader &reader);

/// Says what `*` leads to from the node.
Node leadingTo(Node node, const CxxType &type, const Place &place);

/// The value inside an optional, a variant or a reference, to be shown in its holder's stead.
Node innerNode(const CxxType &type, const Place &place, Reader &reader);

/// How a closure holds a capture of this type.
Mode modeOf(const CxxType &type, llvm::StringRef name);

/// Gives each slot its mode.
std::vector<Slot> asCaptures(std::vector<Slot> slots);

/// `this` is a reference in all but its type, so its address is the object's.
void treatAsThis(Slot &pointer);

} // namespace closure::cxx
