#include "heap/walker.h"

#include "core/error.h"

#include <llvm/Support/SaveAndRestore.h>

namespace closure::heap {

void Walker::visit(const References &references, Address address) {
  // A list of unique pointers is as deep as it is long.
  constexpr unsigned maxDepth = 32;
  if (depth == maxDepth) {
    deferred.push_back({&references, address, position});
    lastDeferredTrail = std::max(lastDeferredTrail, position.trail);
    return;
  }
  if (references.isPartial)
    partlyTyped(address);
  ++depth;
  // One member at a time: a wide load of what narrow stores have just written stalls the processor.
  uint32_t label = position.label;
  uint32_t trail = position.trail;
  for (const References::Entry &entry : references.entries) {
    if (onlyStrongTo == 0 && entry.kind == References::Kind::Strong)
      continue;
    position.label = mixLabel(label, &entry);
    if (keepsTrail)
      position.trail = extendTrail({.name = &entry.name});
    Address slot = address + entry.offset;
    if (entry.kind == References::Kind::Strong) {
      strong(slot, pointer(slot));
    } else if (entry.kind == References::Kind::Borrowed) {
      borrowed(slot, word(slot), entry.pointee);
    } else {
      try {
        entry.trace(slot, *this);
      } catch (const Error &) {
        partlyTyped(slot);
      }
    }
    position.trail = trail;
  }
  position.label = label;
  --depth;
}

void Walker::visitAfter(const Turn &turn, const References &references, Address address) {
  tick();
  if (ignores(references))
    return;
  llvm::SaveAndRestore label(position.label,
                             turn.site ? mixLabel(position.label, turn.site) : position.label);
  llvm::SaveAndRestore context(position.context, turn.site ? turn.address : position.context);
  llvm::SaveAndRestore trail(position.trail, keepsTrail ? extendTrail(turn) : 0);
  visit(references, address);
}

void Walker::visitElement(const References &references, Address address, uint64_t index) {
  visitAfter({.index = index}, references, address);
}

void Walker::visitMapped(const References &references, Address address, const Type &keyType,
                         Address key) {
  visitAfter({.keyType = &keyType, .address = key}, references, address);
}

void Walker::visitElements(const References &each, Address first, uint64_t stride, uint64_t count) {
  if (ignores(each))
    return;
  // An array of objects is the commonest of large values.
  bool areObjects = !each.isPartial && each.entries.size() == 1 &&
                    each.entries[0].kind == References::Kind::Strong;
  if (areObjects && !keepsTrail) {
    llvm::SaveAndRestore label(position.label, mixLabel(position.label, each.entries.data()));
    for (Address slot = first + each.entries[0].offset; count-- > 0; slot += stride) {
      tick();
      strong(slot, pointer(slot));
    }
    return;
  }
  for (uint64_t index = 0; index < count; ++index) {
    Address element = first + (index * stride);
    if (!areObjects || !onlyStrongTo || pointer(element + each.entries[0].offset) == onlyStrongTo)
      visitElement(each, element, index);
  }
}

void Walker::ownedClosure(const Site &site, Address slot, Address context, uint64_t size,
                          const References &captures) {
  if (!isNewClosure(slot, context))
    return;
  closureFound(site, slot, context, size);
  visitAfter({.site = &site, .address = context}, captures, context);
}

bool Walker::foreignClosure(Address slot) {
  if (!snapshot.isInImage(pointer(slot)))
    return false;
  return ask([&] {
    return llvm::any_of(languages, [&](Language *language) {
      return attempt([&] { return language->traceClosure(slot, *this); }) == true;
    });
  });
}

void Walker::finishDeferred() {
  while (!deferred.empty()) {
    Deferred next = deferred.back();
    deferred.pop_back();
    position = next.position;
    visit(*next.references, next.address);
  }
  position = {};
}

void Walker::walk(const References &references, Address address, Storage storage) {
  where = storage;
  visit(references, address);
  finishDeferred();
}

bool Walker::pointsIntoFiles(AddressRange range) {
  bool found = false;
  snapshot.forEachWord(range, [&](Address, uint64_t value) {
    tick();
    found = found || snapshot.isInImage(value & addressBits);
  });
  return found;
}

void Walker::search(AddressRange range, Storage storage) {
  where = storage;
  isGuessing = true;
  snapshot.forEachWord(range, [&](Address slot, uint64_t value) {
    tick();
    if (!snapshot.isInImage(value & addressBits))
      return;
    searchedSlot = slot;
    if (foreignClosure(slot))
      finishDeferred();
  });
  isGuessing = false;
}

} // namespace closure::heap
