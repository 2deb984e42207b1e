// Follows compiled references through one object and all that it owns. What is done with each
// reference is left to the subclass: building the graph, or naming one edge of it.
#pragma once

#include "heap/view.h"

namespace closure::heap {

class Walker : public View<Tracer> {
public:
  Walker(const Snapshot &snapshot, AddressSpace &space, Crew &crew)
      : View(snapshot, space, crew), languages(space.languages()) {}

  /// If not, a search of these words finds nothing.
  bool pointsIntoFiles(AddressRange range);

  Storage storage() final { return where; }
  void visit(const References &references, Address address) final;
  void visitElement(const References &references, Address address, uint64_t index) final;
  void visitMapped(const References &references, Address address, const Type &keyType,
                   Address key) final;
  void visitElements(const References &each, Address first, uint64_t stride, uint64_t count) final;
  void ownedClosure(const Site &site, Address slot, Address context, uint64_t size,
                    const References &captures) final;
  bool foreignClosure(Address slot) final;
  void partlyTyped(Address /*address*/) override {}

protected:
  /// How the current value was reached within its object.
  struct Position {
    /// A hash of the entries and closures on the way. It is the same for all elements of a
    /// collection.
    uint32_t label = 0;
    /// The subclass's own record of the way, if it keeps one.
    uint32_t trail = 0;
    /// The captures of the innermost closure on the way, or zero.
    Address context = 0;
  };

  /// One step within an object. Only one of the first four members is set.
  struct Turn {
    const std::string *name = nullptr;
    std::optional<uint64_t> index;
    const Site *site = nullptr;
    const Type *keyType = nullptr;
    /// Of the closure's context, or of the key.
    Address address = 0;
  };

  void walk(const References &references, Address address, Storage storage);
  bool ignores(const References &references) const {
    if (onlyStrongTo != 0 || references.isPartial)
      return references.empty();
    return std::ranges::all_of(references.entries, [](const References::Entry &entry) {
      return entry.kind == References::Kind::Strong;
    });
  }
  /// A guess never takes an allocation for a pool: a stale pointer would pass for one into it.
  bool isPoolFor(NodeId piece, uint64_t size) const {
    constexpr uint64_t mostOverhead = 256;
    return size != 0 && !isGuessing && snapshot.sizeOf(piece) / 2 > size + (mostOverhead / 2);
  }
  /// And not in a free one.
  bool liesInOnePiece(Address address, uint64_t size) const {
    NodeId piece = snapshot.nodeAt(address);
    return piece != noNode && snapshot.useOf(piece) != Use::Free &&
           size <= snapshot.startOf(piece + 1) - address;
  }
  /// For an edge from the current value.
  uint32_t labelOf(const Site *through) const { return mixLabel(position.label, through) >> 4; }
  /// Looks for closures among words of no known type.
  void search(AddressRange range, Storage storage);

  /// Called only if `keepsTrail`. Gives the trail that has this turn added to the current one.
  virtual uint32_t extendTrail(const Turn & /*turn*/) { return 0; }
  virtual void borrowed(Address slot, Address target, const Type *pointee) = 0;
  virtual void closureFound(const Site & /*site*/, Address /*slot*/, Address /*context*/,
                            uint64_t /*size*/) {}
  /// Whether the closure whose captures are at `context` has not been met before. A search of
  /// partly typed memory meets again what its typed part holds, and several words of one closure.
  virtual bool isNewClosure(Address /*slot*/, Address /*context*/) { return true; }

  std::vector<Language *> languages;
  Position position;
  bool keepsTrail = false;
  /// If set, a plain strong reference matters only if it leads here. Zero is for none.
  std::optional<Address> onlyStrongTo;
  /// The current value was recognised among untyped words, and may be a stale copy.
  bool isGuessing = false;
  Address searchedSlot = 0;
  /// Trails up to this one are still needed, by values that wait to be visited.
  uint32_t lastDeferredTrail = 0;

private:
  struct Deferred {
    const References *references;
    Address address;
    Position position;
  };

  /// Mixes something's identity into a label.
  static uint32_t mixLabel(uint32_t label, const void *identity) {
    return ((label + reinterpret_cast<uintptr_t>(identity)) * 0x9e37'79b9'7f4a'7c15) >> 32;
  }

  void visitAfter(const Turn &turn, const References &references, Address address);
  void finishDeferred();

  Storage where = Storage::Heap;
  unsigned depth = 0;
  std::vector<Deferred> deferred;
};

} // namespace closure::heap
