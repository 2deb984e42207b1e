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

  /// Throws if the program uses this language but its objects cannot be read.
  virtual void prepareForHeap() {}

  /// Whether the first word of an object may point outside the loaded files.
  virtual bool makesTypesAtRunTime() { return false; }
  /// A first test of such a word, which runs on any thread.
  virtual bool mayBeTypeMadeAtRunTime(Address /*word*/, ScannedMemory &) const { return false; }

  // The heap commands ask these two often, on the command's thread, so a "no" must be quick.

  /// What the allocation at `address` is, if it describes itself by its first word.
  virtual const ObjectKind *kindOf(Address /*address*/, ScannedMemory &) { return nullptr; }

  /// The word at `slot` has no known type, and points into a loaded file. If it is part of a
  /// closure value, traces that closure and returns true.
  virtual bool traceClosure(Address /*slot*/, Tracer & /*tracer*/) { return false; }
};

} // namespace closure
