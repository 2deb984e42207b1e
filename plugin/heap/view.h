// One thread's way to the snapshot, to memory and to the command's thread.
#pragma once

#include "heap/crew.h"
#include "heap/snapshot.h"

namespace closure::heap {

/// The process's memory without a cache, for any thread.
class SharedMemory final : public Memory {
public:
  SharedMemory(AddressSpace &space, Crew &crew)
      : space(space), crew(crew), isDirect(space.allowsThreads()) {}

  size_t readSome(Address address, std::span<uint8_t> buffer) override;
  bool isOnStack(Address address) override;

private:
  AddressSpace &space;
  Crew &crew;
  bool isDirect;
};

/// `Interface` is ScannedMemory, or a class that derives from it.
template <class Interface> class View : public Interface, private Memory {
public:
  using Interface::word;

  View(const Snapshot &snapshot, AddressSpace &space, Crew &crew)
      : snapshot(snapshot), crew(crew), source(space, crew) {}

  Memory &memory() final { return *this; }
  void onCommandThread(llvm::function_ref<void()> work) final { crew.onCommandThread(work); }

  AddressRange allocationAt(Address address) final {
    NodeId node = snapshot.nodeAt(address);
    return node != noNode && snapshot.useOf(node) == Use::Live ? snapshot.rangeOf(node)
                                                               : AddressRange();
  }

  /// Call for each small step of the work.
  void tick() {
    constexpr uint32_t interval = 256;
    if (++ticks % interval == 0) [[unlikely]]
      crew.poll();
  }

  /// This thread's own handle.
  const Snapshot snapshot;

private:
  /// Objects are taken in order of address, so a cache that stays within the core's own serves
  /// best.
  static constexpr size_t cachedPages = 64;

  void moveTo(Address address, KeptWords &words) final { words = snapshot.wordsAround(address); }
  bool isOnStack(Address address) final { return source.isOnStack(address); }

  size_t readSome(Address address, std::span<uint8_t> buffer) final {
    for (size_t done = 0; done < buffer.size();) {
      uint64_t offset = (address + done) % wordSize;
      Address slot = address + done - offset;
      const uint64_t *kept = this->keptNear(slot).find(slot);
      if (!kept)
        return done + cache.readSome(address + done, buffer.subspan(done));
      if (offset == 0 && buffer.size() - done >= wordSize) {
        std::memcpy(&buffer[done], kept, wordSize);
        done += wordSize;
        continue;
      }
      for (; offset < wordSize && done < buffer.size(); ++offset)
        buffer[done++] = *kept >> (offset * 8);
    }
    return buffer.size();
  }

  Crew &crew;
  SharedMemory source;
  PageCache cache{source, cachedPages};
  uint32_t ticks = 0;
};

} // namespace closure::heap
