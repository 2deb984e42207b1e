// Anything that can be called, as a closure: which code runs, and what it holds.
#pragma once

#include "cxx/code.h"
#include "cxx/wrappers.h"

namespace closure::cxx {

/// A wrapper, a bind expression or a coroutine handle. A functor is a closure only inside one.
bool isCallableClass(const CxxType &type);

/// A library's class that calls something else, perhaps with arguments that it keeps.
bool isAdapter(const CxxType &type);

/// The closure that calling the value at `place` runs.
Node callableNode(const CxxType &type, const Place &place, Reader &reader, const Call &call = {});

/// A closure with no captures yet.
Node closureNode(Closure closure, std::optional<Signature> signature);

/// The closure of the function at an address, with what is not known about it noted.
Closure closureOf(const Code &code, const char *language);

Node functionNode(Runtime &runtime, Address address);

/// What a wrapper holds. `place` is the wrapper's, or nowhere. Its type is made up from the thunks.
Node heldNode(const Held &held, const Place &place, Reader &reader,
              std::optional<Signature> signature = std::nullopt);

/// The value of a class that has rows in the table of wrappers.
Node wrapperNode(const CxxType &type, const Place &place, Reader &reader);

/// `&Widget::count`, for a pointer to a data member.
std::string describeMemberPointer(const CxxType &type, const Place &place);

} // namespace closure::cxx
