// The contract between the languages and everything else. A language describes one level of a
// value at a time. Limits, links, paths and summaries are built on that, once, for all of them.
#pragma once

#include "core/place.h"
#include "core/references.h"

#include <functional>

namespace closure {

class Reader;
class Sketch;
class Type;
struct Node;

/// A named place with a type: a variable, a field, an element or a capture.
struct Slot {
  std::string name;
  const Type *type = nullptr;
  Place place;
  std::optional<Mode> mode;
  std::string keyword;
  /// Set when the value is known to be missing before anything is read.
  std::string unavailable;
  /// Stands in for `type` where a value has none of its own, as a dictionary's entry.
  std::function<Node(Reader &)> open;
};

/// One level of a value.
struct Node {
  /// All but the children and the summary.
  Value value;
  /// Gives each of the `value.count` children. It may throw.
  std::function<Slot(uint64_t)> child;
  /// What `*` leads to. Set for a pointer that is not null, an array and an optional's value.
  std::function<Slot()> pointee;
  /// The two characters that enclose the children in a summary. Null if the head says it all.
  const char *brackets = "()";
  /// False for children that a path may ask for, but that may be garbage, as a raw pointer's.
  bool expands = true;
  /// The subscript of the first element. A slice keeps those of its base.
  uint64_t firstIndex = 0;
  /// Set for something that can be reached twice, so that it is shown once. The second member
  /// tells an object from its own first field.
  std::optional<std::pair<Address, const void *>> identity;
  /// Describes, for `closure memory`, the words that are not children: headers and pointers.
  std::function<void(Sketch &)> explain;

  static Node leaf(std::string head, Scalar scalar = {});
  static Node unavailable(std::string why);
  static Node sequence(Shape shape, uint64_t count, std::function<Slot(uint64_t)> child);
  /// Elements that lie side by side. `base` is where the one with subscript 0 is, or would be.
  static Node elements(const Type &element, const Place &base, uint64_t count, uint64_t first = 0);
  void setChildren(Shape shape, std::vector<Slot> slots);

  /// Adds to `explain`, in front of what is there.
  void explainFirst(std::function<void(Sketch &)> more);
};

/// The `index`th entry of a dictionary.
Slot entrySlot(uint64_t index, Slot key, Slot value);

/// `[3]`
std::string elementName(uint64_t index);

struct Extent {
  uint64_t size = 0;
  uint64_t alignment = 1;

  uint64_t stride() const { return std::max<uint64_t>(alignUp(size, alignment), 1); }
};

class Type {
public:
  virtual ~Type() = default;

  /// As a person writes it.
  virtual std::string name() const = 0;
  /// Throws if the layout is not known.
  virtual Extent extent() const = 0;
  /// Reads as little as it can: a collection's count, not its elements. Throws if it cannot tell.
  virtual Node open(const Place &place, Reader &reader) const = 0;
  virtual bool isCallable() const { return false; }

  /// Compiled on first use. It is partial if the layout is not known. A type may be asked again
  /// while it is being compiled, through a container of itself: keep the result, and look into it
  /// only when tracing.
  const References &references() const;

protected:
  /// A type that does not say is searched word by word, and what is found there is a guess.
  virtual void listReferences(References &references) const { references.isPartial = true; }

private:
  mutable std::unique_ptr<References> compiled;
};

struct Limits {
  /// No setting or option goes past these.
  static constexpr uint32_t maxDepth = 200;
  static constexpr uint64_t maxValues = 100'000;
  static constexpr uint64_t maxText = uint64_t{16} << 20;

  uint32_t depth = 16;
  uint64_t children = 256;
  uint64_t stringLength = 1024;
  /// In one tree, and the bytes of all of its strings.
  uint64_t values = 10'000;
  uint64_t text = maxText;
};

/// The memory and the limits of one command.
class Reader {
public:
  Reader(Memory &memory, const Limits &limits) : memory(memory), limits(limits) {}

  /// Never throws an Error: a failure is an unavailable value.
  Node open(const Slot &slot);

  /// For a type that shows the value inside it. The nesting is bounded, since it may come from
  /// the debuggee.
  Node openInside(const Type &type, const Place &place);

  /// A string value of `length` bytes, quoted and cut to the limit.
  Node text(const Place &place, uint64_t length);

  Memory &memory;
  Limits limits;

private:
  unsigned nesting = 0;
};

/// `node.child(index)`, or a slot that says why there is none.
Slot childOf(const Node &node, uint64_t index);

} // namespace closure
