// What a language knows beyond its types: how to recognise its values where no variable names
// them. Each method returns nothing if the thing is not this language's, and throws if it is but
// cannot be read.
#pragma once

#include "core/frame.h"
#include "core/type.h"

namespace closure {

class Language {
public:
  virtual ~Language() = default;

  /// The object that begins at `address`: a context, box, instance or block, or type metadata.
  virtual std::optional<Slot> objectAt(Address address) = 0;

  /// The closure value that is stored at `address`.
  virtual std::optional<Slot> closureAt(Address address) = 0;

  /// The closure that a function has just returned to `frame`.
  virtual std::optional<Slot> returned(Frame &frame) = 0;

  /// The closure that is being called: `frame` is about to run the first instruction of `target`.
  virtual std::optional<Slot> called(Frame &frame, Address target) = 0;
};

} // namespace closure
