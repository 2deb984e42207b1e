// The two words that every Swift heap object starts with: its metadata and its reference counts.
#pragma once

#include "core/words.h"
#include "swift/metadata.h"
#include "swift/swift_type.h"

namespace closure::swift {

constexpr uint64_t headerSize = 2 * wordSize;

/// The word after the metadata pointer. A side table holds another in the same form.
struct RefCountWord {
  uint64_t bits;

  static RefCountWord forSideTable(Address table) { return {uint64_t{3} << 62 | table >> 3}; }

  bool isImmortal() const { return field<63, 1>(bits) && field<0, 32>(bits) == UINT32_MAX; }
  bool hasSideTable() const { return !isImmortal() && field<62, 2>(bits) == 3; }
  Address sideTable() const { return field<0, 62>(bits) << 3; }
  bool isDeiniting() const { return field<32, 1>(bits); }
  /// The runtime stores one less than the number of references, until the last one goes.
  uint64_t strong() const { return field<33, 30>(bits) + (isDeiniting() ? 0 : 1); }
  /// One more than the number of references, until `deinit` has returned.
  uint64_t rawUnowned() const { return field<1, 31>(bits); }
};

struct SideTable {
  Address object;
  uint64_t padding;
  RefCountWord counts;
  /// One more than the number of references, until the object's memory is freed.
  uint32_t weak;
};

/// The kind of reference that led to an object. While it is deiniting, this is what tells whether
/// the runtime's own unowned reference is still counted.
enum class Reached : uint8_t { Strongly, Unowned, Otherwise };

/// Fills in the state and the counts from an object's second word.
void readCounts(Memory &memory, RefCountWord word, Reached reached, Object &object);

struct HeapMetadata {
  MetadataKind kind;
  /// The class, or a generic box's content.
  TypeRef type = nullptr;
  /// A context's or a fixed box's. Zero if there is none.
  Address captureDescriptor = 0;
  std::optional<uint64_t> size;

  bool isClass() const { return kind == MetadataKind::Class; }
  bool isContextOrBox() const {
    return kind == MetadataKind::Local || kind == MetadataKind::GenericBox;
  }
};

/// Throws unless a heap object can have the metadata at `address`.
const HeapMetadata &heapMetadataAt(Runtime &runtime, Address address);

struct HeapObject {
  Object object;
  const HeapMetadata *metadata;
};

/// Throws unless a Swift object starts at `address`.
HeapObject readObject(Runtime &runtime, Address address, Reached reached = Reached::Strongly);

/// Adds the object's region and its two header words, in that order.
void explainObject(Sketch &sketch, const Object &object, const std::string &title);

/// A node with the box as its object, and with the address of the content, but not its value.
Node openBox(Runtime &runtime, Address address, const SwiftType &content);

} // namespace closure::swift
