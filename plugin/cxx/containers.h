// Where the standard containers keep their elements. Both libraries fix these layouts as ABI, so
// they hold even where the debug information leaves a container's insides out.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

enum class Structure : uint8_t {
  /// `first`, `count` and `next` are where it keeps the begin, end and capacity pointers.
  Vector,
  /// `first` points to the words. `count` holds the end (libstdc++) or the number of bits.
  Bits,
  /// `first` is where the position of the first element is, and `count` the last or the size.
  Deque,
  /// `first` points to the first node, and each node's `next` to the one after it.
  Chain,
  /// `first` points to the root. A node's left child is at `next`, and its right one after that.
  Tree,
  /// Abseil's flat tables. `first` points to the slots, and `next` to a control byte for each.
  Slots,
  /// Abseil's InlinedVector. `count` holds twice the size, plus one if `first` is only a pointer.
  Inlined,
};

struct ContainerLayout {
  static constexpr uint64_t uncounted = UINT64_MAX;

  /// Without `multi`: the two are laid out alike.
  llvm::StringLiteral name;
  Library library;
  uint64_t size;
  Structure structure;
  uint64_t first;
  uint64_t count;
  uint64_t next;
  /// The bytes of a node before its element, which follows at its own alignment.
  uint64_t nodeHeader = 0;
  /// Other libraries promise no layout. This member must be at `count`, and the size is not checked
  /// where it is zero.
  const char *witness = nullptr;
};

/// Null for any other type, and for a container whose comparer takes room, or whose allocator takes
/// more than a word.
const ContainerLayout *containerLayoutOf(const CxxType &type);

/// Null if it is `std::allocator`.
TypeRef ownAllocatorOf(const CxxType &container);

/// The node that ends a circular list, which lies within the container.
inline Address headerOf(const ContainerLayout &layout, Address container) {
  return container + (layout.library == Library::Gnu ? layout.first : 0);
}

/// One element: a value, or a key and a value.
struct ElementLayout {
  TypeRef key = nullptr;
  TypeRef value = nullptr;
  uint64_t valueOffset = 0;
  Extent extent;
};

ElementLayout elementLayoutOf(const CxxType &container);

/// Goes through the nodes of a list, a hash table or a tree in order. Damaged links may lead round
/// and round, so the caller bounds the walk.
class NodeCursor {
public:
  NodeCursor(const ContainerLayout &layout, Address first) : layout(layout), upcoming(first) {}

  /// Zero past the last one. A circular list goes on to its own header.
  Address next(llvm::function_ref<Address(Address)> linkAt);

private:
  const ContainerLayout &layout;
  Address upcoming;
  llvm::SmallVector<Address> ancestors;
};

struct Elements {
  uint64_t count = 0;
  /// Where an element is. It walks no further than that, and throws if the links are damaged.
  std::function<Address(uint64_t)> at;
  /// The whole allocation, where there is only one.
  AddressRange buffer;
  /// Where there are several, the one that an element is in.
  std::function<AddressRange(uint64_t)> blockOf;
};

/// Not for Structure::Bits. Throws if the container's own words make no sense.
Elements elementsOf(const ContainerLayout &layout, Extent element, const Place &place,
                    Memory &memory);

Node containerNode(const ContainerLayout &layout, const CxxType &type, const Place &place);

struct StringStorage {
  Place text;
  uint64_t length = 0;
  /// Its allocation, unless the text is inside the string itself.
  std::optional<AddressRange> buffer;
};

/// `width` is the size of a character. Throws if the string's own words make no sense.
StringStorage readString(Memory &memory, const Place &place, Library library, uint64_t width);

} // namespace closure::cxx
