// The scanned memory, as one thread sees it. The heap is traced on every core, but LLDB and all
// that a language has learnt belong to the command's thread. Code that is given a ScannedMemory may
// be on any: it uses only constants, and what it gets from here.
#pragma once

#include "core/memory.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Allocator.h>

#include <bit>

namespace closure {

/// Those of 64 neighbouring words that a scan has kept.
struct KeptWords {
  static constexpr uint64_t span = 64 * wordSize;

  /// A multiple of `span`.
  Address start = 0;
  /// A bit for each word that is among `values`.
  uint64_t mask = 0;
  const uint64_t *values = nullptr;

  /// Null if it was not kept.
  const uint64_t *find(Address slot) const {
    uint64_t upTo = mask << (63 - (slot % span / wordSize));
    return field<63, 1>(upTo) && slot % wordSize == 0 ? values + std::popcount(upTo) - 1 : nullptr;
  }
  uint64_t at(Address slot) const { return find(slot) ? *find(slot) : 0; }
};

class ScannedMemory {
public:
  virtual ~ScannedMemory() = default;

  /// The word at `slot` if it could be a pointer, or is one of the first three of an allocation.
  /// Otherwise zero. This is far quicker than reading memory.
  uint64_t word(Address slot) { return keptNear(slot).at(slot); }
  /// The same without a tag in its top byte or its low three bits.
  Address pointer(Address slot) { return word(slot) & 0x00ff'ffff'ffff'fff8; }
  bool hasPointers(Address start, uint64_t size) {
    for (uint64_t offset = 0; offset < size; offset += wordSize)
      if (word(start + offset) >= leastValidPointer)
        return true;
    return false;
  }

  /// For the bytes that are no pointers. Those that the scan has not kept are read again.
  virtual Memory &memory() = 0;
  /// The allocation in use that `address` lies in, or an empty range.
  virtual AddressRange allocationAt(Address address) = 0;

  /// Waits until the command's thread has done the work, and throws what that threw.
  virtual void onCommandThread(llvm::function_ref<void()> work) = 0;

  /// For an answer that no key fixes.
  template <class Learn> auto ask(Learn learn) {
    ++asks;
    return answerOf(learn);
  }

  /// Asks only the first time that this thread comes to this call with these keys, which are
  /// numbers or pointers. A failure is not kept.
  template <class Learn, class... Keys> const auto &recall(Learn learn, Keys... keys) {
    using Answer = decltype(learn());
    static_assert(std::is_trivially_destructible_v<Answer>);
    static char call = 0;
    Question question{keyOf(&call), keyOf(keys)...};
    Recalled &last = recent[Questions::getHashValue(question) % recent.size()];
    if (Questions::isEqual(last.question, question)) [[likely]]
      return *static_cast<const Answer *>(last.answer);
    return *static_cast<const Answer *>(look({keyOf(&call), keyOf(keys)...}, last, [&] {
      Answer answer = answerOf(learn);
      return new (room) Answer(answer);
    }));
  }

  /// The calls of `ask`.
  uint64_t asks = 0;

protected:
  const KeptWords &keptNear(Address slot) {
    if (slot - near.start >= KeptWords::span)
      moveTo(slot, near);
    return near;
  }

private:
  using Question = std::array<uint64_t, 4>;

  struct Questions {
    static Question getEmptyKey() { return {0}; }
    static Question getTombstoneKey() { return {1}; }
    static unsigned getHashValue(const Question &key) {
      return WordKeys::getHashValue(key[0] + key[1] + (key[2] * 3) + (key[3] * 5));
    }
    static bool isEqual(const Question &a, const Question &b) {
      return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3])) == 0;
    }
  };

  struct Recalled {
    Question question{};
    const void *answer = nullptr;
  };

  const void *look(const Question &question, Recalled &last,
                   llvm::function_ref<const void *()> learn);

  template <class Learn> auto answerOf(Learn learn) {
    decltype(learn()) answer{};
    onCommandThread([&] { answer = learn(); });
    return answer;
  }

  static uint64_t keyOf(uint64_t number) { return number; }
  static uint64_t keyOf(const void *identity) { return reinterpret_cast<uintptr_t>(identity); }

  /// It sets the members one by one. Copying what has just been stored would stall the processor.
  virtual void moveTo(Address address, KeptWords &words) = 0;

  KeptWords near;
  std::array<Recalled, 256> recent;
  llvm::DenseMap<Question, const void *, Questions> answers;
  llvm::BumpPtrAllocator room;
};

} // namespace closure
