// Where a type keeps its references. The heap commands compile this once for each type, and then
// follow it over millions of objects without building a Value for any of them.
#pragma once

#include "core/scanned_memory.h"
#include "core/value.h"

#include <functional>

namespace closure {

class Tracer;
class Type;

struct References {
  enum class Kind : uint8_t {
    /// A word that points to the start of a counted object, or is not a pointer at all.
    Strong,
    /// A pointer or reference that keeps nothing alive. It may still tell what a block of memory
    /// is.
    Borrowed,
    /// Anything that depends on the value: an enum, a container, a closure.
    Custom,
  };

  struct Entry {
    uint64_t offset = 0;
    Kind kind = Kind::Strong;
    /// The path to it within the value, such as `delegate` or `state.handler`.
    std::string name;
    /// For a borrowed pointer, what it points to, if that is known.
    const Type *pointee = nullptr;
    /// Given the entry's address. It runs on any thread, and may throw an Error.
    std::function<void(Address, Tracer &)> trace;
  };

  std::vector<Entry> entries;
  /// Some of the value's bytes have a type that is not known, and may hold references too.
  bool isPartial = false;

  bool empty() const { return entries.empty() && !isPartial; }
  void add(Kind kind, uint64_t offset = 0) { entries.push_back({offset, kind}); }
  void addCustom(std::function<void(Address, Tracer &)> trace, uint64_t offset = 0) {
    entries.push_back({.offset = offset, .kind = Kind::Custom, .trace = std::move(trace)});
  }
  /// Adds those of a member.
  void include(const References &member, uint64_t offset, const std::string &name);
};

/// One place in the source that makes closures.
struct Site {
  Function function;
  /// What to write so that the capture no longer keeps its object alive: `[weak self]`.
  std::function<std::string(const std::string &capture, std::optional<Mode> mode)> advice;
  /// The type of the captures, for a closure that can also stand alone, as a lambda can.
  const Type *type = nullptr;
};

/// What is common to all the objects of one class, context, control block or block.
struct ObjectKind {
  /// Empty for a box, which is no step of its own in a path.
  std::string type;
  References references;
  /// The bytes asked of the allocator. Zero if objects differ, as a collection's storage does.
  uint64_t size = 0;

  /// The number of strong references: zero once the object is dead, and nothing if this is not
  /// such an object after all. Not set where the runtime keeps no count. It runs on any thread, and
  /// must not throw.
  std::function<std::optional<uint64_t>(Address, ScannedMemory &)> strongCount;

  /// The kind of one whose count is zero, if it still holds references then.
  std::shared_ptr<const ObjectKind> remains;

  /// Set if each object is a closure by itself, as a block is.
  const Site *site = nullptr;
  /// It holds the captures of one closure expression, and never serves as anything else.
  bool isContext = false;
  /// Its bytes count as a closure's: it is a context or a box, not an object of the program's.
  bool belongsToClosure = false;
  /// Set if objects that start with the same word may be of other kinds. Those for which it gives
  /// one number are of one kind, and nothing means that each must be asked about. It runs on any
  /// thread, and must not throw.
  std::function<std::optional<uint64_t>(Address, ScannedMemory &)> variety;
  /// Set for an object that lives on by itself, as a suspended task does. Describes one.
  std::function<std::string(Address)> describeAsRoot;
};

/// What a language tells, and may ask, while one object or variable is traced.
class Tracer : public ScannedMemory {
public:
  /// `type.references()`, which any thread may ask for.
  const References &referencesOf(const Type &type);

  /// The kind of the live counted object that starts at `address`, or null.
  virtual const ObjectKind *kindAt(Address address) = 0;
  /// Where the value being traced lies.
  virtual Storage storage() = 0;
  /// Whether the command looks for dead captures, so that `suspect` is worth some work.
  virtual bool isChecking() = 0;

  /// A counted reference. `kind` is for a target that does not describe itself.
  virtual void strong(Address slot, Address target, const ObjectKind *kind = nullptr) = 0;

  /// Makes the `size` bytes at `address` a part of what is being traced, as a vector's buffer is.
  /// That takes in their whole allocation, unless it is so much larger that it must be a pool. Zero
  /// is for any size. False if they are not in use, or have an owner already. They must then not be
  /// visited.
  virtual bool owns(Address address, uint64_t size = 0) = 0;
  /// The same for bytes that a pool may have put anywhere, even on a stack or within an object.
  virtual bool ownsWithinPool(Address address, uint64_t size) = 0;

  /// Traces a value within this one or within what it owns. Any depth is safe.
  virtual void visit(const References &references, Address address) = 0;
  virtual void visitElement(const References &references, Address address, uint64_t index) = 0;
  /// The same for a map's value, which is named by the key at `key`.
  virtual void visitMapped(const References &references, Address address, const Type &keyType,
                           Address key) = 0;
  virtual void visitElements(const References &each, Address first, uint64_t stride,
                             uint64_t count) = 0;

  /// The closure value at `slot`, whose captures are its own, at `context`: a C++ lambda.
  virtual void ownedClosure(const Site &site, Address slot, Address context, uint64_t size,
                            const References &captures) = 0;
  /// The closure value at `slot`, which holds a counted reference to its context: a Swift closure.
  /// For a thunk, `site` is null.
  virtual void sharedClosure(const Site *site, Address slot, Address context) = 0;
  /// The value at `address` has bytes of no known type.
  virtual void partlyTyped(Address address) = 0;
  /// Offers a word of no known type to every language, as the start of a closure value.
  virtual bool foreignClosure(Address slot) = 0;

  /// The closure value at `slot` may have a dead capture. `check` then looks at it closely.
  virtual void suspectClosure(Address slot) = 0;
  /// The same for whichever closure has the value being traced among its captures.
  virtual void suspectCapture() = 0;

  /// Set while tracing a value that may have been destroyed, or has done its one job. Its dead
  /// captures prove nothing.
  bool mayBeSpent = false;
};

} // namespace closure
