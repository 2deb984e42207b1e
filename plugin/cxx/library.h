// The classes of libstdc++ and libc++ that have readers of their own.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

bool hasReader(const CxxType &type);

/// Nothing if the class has no reader, or is not laid out as its reader expects.
std::optional<Node> openLibraryValue(const CxxType &type, const Place &place, Reader &reader);

/// Clang often only declares a library's class, but its ABI fixes the size.
std::optional<Extent> libraryExtent(const CxxType &type);

/// Whether a class of the standard library has the size that it has with default arguments.
bool hasLibrarySize(const CxxType &type, uint64_t size);

/// The elements of the std::tuple at `place`, named `0`, `1` and so on.
std::vector<Slot> tupleElements(const CxxType &tuple, const Place &place);

/// The number that tells which alternative a std::variant holds.
Slot variantTag(const CxxType &variant, const Place &place);
/// Nothing for the number of a variant without a value.
std::optional<Slot> variantAlternative(const CxxType &variant, const Place &place, uint64_t index);

/// A member by its name in libstdc++, then its names in libc++. Throws if there is none.
Slot requireField(const CxxType &type, const Place &place,
                  std::initializer_list<const char *> names);

/// The type of a slot that this room made.
inline const CxxType &typeIn(const Slot &slot) { return static_cast<const CxxType &>(*slot.type); }

/// Throws if the template argument is not recorded.
const CxxType &requireArgument(const CxxType &type, unsigned index = 0);

} // namespace closure::cxx
