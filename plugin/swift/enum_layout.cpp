#include "swift/enum_layout.h"

#include "core/error.h"

#include <bit>

namespace closure::swift {
namespace {

unsigned bitsIn(const std::vector<uint8_t> &mask) {
  unsigned count = 0;
  for (uint8_t byte : mask)
    count += std::popcount(byte);
  return count;
}

/// The first 32 bits at `place` that `mask` selects, packed together.
uint64_t gather(const std::vector<uint8_t> &mask, const Place &place, Memory &memory) {
  uint64_t result = 0;
  unsigned count = 0;
  for (size_t index = 0; index < mask.size() && count < 32; ++index) {
    uint8_t byte = mask[index] ? (place + index).read<uint8_t>(memory) : 0;
    for (unsigned bits = mask[index]; bits != 0 && count < 32; bits &= bits - 1)
      result |= uint64_t{byte >> std::countr_zero(bits) & 1U} << count++;
  }
  return result;
}

uint64_t bytesForTags(uint64_t tags) {
  return tags <= 1 ? 0 : llvm::PowerOf2Ceil(llvm::divideCeil(llvm::Log2_64_Ceil(tags), 8));
}

/// Cases without a payload share a tag, and are told apart by the payload's `bits`.
uint64_t tagsForEmptyCases(uint64_t cases, uint64_t bits) {
  return llvm::divideCeil(cases, uint64_t{1} << std::min<uint64_t>(bits, 32));
}

uint32_t patternsLeft(uint64_t bits, uint64_t used) {
  return bits >= 32 ? INT32_MAX : (uint64_t{1} << bits) - used;
}

} // namespace

EnumLayout::EnumLayout(Types payloadTypes, uint64_t emptyCases, std::vector<uint8_t> spare)
    : payloads(std::move(payloadTypes)), emptyCases(emptyCases), spareBits(std::move(spare)) {
  for (TypeRef payload : payloads) {
    whole.include(payload->layout());
    payloadSize = std::max(payloadSize, payload->layout().size);
  }
  if (payloads.empty()) {
    extraBytes = bytesForTags(emptyCases);
    whole = Layout::trivial(extraBytes, extraBytes ? patternsLeft(extraBytes * 8, emptyCases) : 0);
  } else if (payloads.size() == 1) {
    layOutSingle();
  } else {
    layOutMultiple();
  }
  whole.size = payloadSize + extraBytes;
}

void EnumLayout::layOutSingle() {
  const Layout &payload = payloads[0]->layout();
  if (emptyCases == 0)
    whole = payload;
  else if (emptyCases <= payload.extraInhabitants)
    whole.extraInhabitants = payload.extraInhabitants - emptyCases;
  else
    extraBytes =
        bytesForTags(1 + tagsForEmptyCases(emptyCases - payload.extraInhabitants, payloadSize * 8));
}

void EnumLayout::layOutMultiple() {
  spareBits.resize(payloadSize);
  for (uint8_t byte : spareBits)
    usedBits.push_back(~byte);
  unsigned spare = bitsIn(spareBits);
  uint64_t tags = payloads.size() + tagsForEmptyCases(emptyCases, bitsIn(usedBits));
  unsigned needed = llvm::Log2_64_Ceil(tags);
  if (needed > spare)
    extraBytes = bytesForTags(uint64_t{1} << (needed - spare));
  // The tag takes the most significant of the spare bits.
  tagBits.resize(payloadSize);
  for (uint64_t bit = payloadSize * 8; bit-- > 0 && needed > 0;) {
    uint8_t mask = spareBits[bit / 8] & (1U << (bit % 8));
    tagBits[bit / 8] |= mask;
    spareBits[bit / 8] &= ~mask;
    needed -= mask != 0;
  }
  whole.extraInhabitants = patternsLeft(spare + (extraBytes * 8), tags);
}

uint64_t EnumLayout::extraTag(const Place &place, Memory &memory) const {
  return (place + payloadSize).number(memory, extraBytes);
}

uint64_t EnumLayout::singleCaseAt(const Place &place, Memory &memory) const {
  uint64_t inhabitants = payloads[0]->layout().extraInhabitants;
  if (uint64_t tag = extraTag(place, memory)) {
    uint64_t size = std::min<uint64_t>(payloadSize, 4);
    return 1 + inhabitants + ((tag - 1) << (size * 8) | place.number(memory, size));
  }
  std::optional<uint32_t> inhabitant = payloads[0]->extraInhabitant(place);
  return inhabitant ? 1 + uint64_t{*inhabitant} : 0;
}

uint64_t EnumLayout::multipleCaseAt(const Place &place, Memory &memory) const {
  uint64_t cases = payloads.size() + emptyCases;
  unsigned inPayload = bitsIn(tagBits);
  uint64_t tag = gather(tagBits, place, memory) | extraTag(place, memory) << inPayload;

  // Extra inhabitants count down from all ones, in every spare bit, with the tag's own lowest.
  uint64_t all =
      llvm::maxUIntN(std::min<uint64_t>(inPayload + bitsIn(spareBits) + (extraBytes * 8), 32));
  uint64_t fromTop = all - ((tag | gather(spareBits, place, memory) << inPayload) & all);
  if (fromTop < whole.extraInhabitants)
    return cases + fromTop;

  if (tag < payloads.size())
    return tag;
  unsigned width = std::min(bitsIn(usedBits), 32U);
  uint64_t index =
      payloads.size() + ((tag - payloads.size()) << width | gather(usedBits, place, memory));
  if (index >= cases)
    fail("its bits are none of its cases: the value is not initialised, or damaged");
  return index;
}

uint64_t EnumLayout::caseAt(const Place &place, Memory &memory) const {
  if (payloads.empty())
    return extraTag(place, memory);
  return payloads.size() == 1 ? singleCaseAt(place, memory) : multipleCaseAt(place, memory);
}

Place EnumLayout::payloadAt(const Place &place, Memory &memory) const {
  if (gather(tagBits, place, memory) == 0)
    return place;
  Place::Bytes bytes(payloadSize);
  for (size_t index = 0; index < payloadSize; ++index)
    if (uint8_t byte = 0; (place + index).tryRead(memory, bytesOf(byte)))
      bytes[index] = byte & ~tagBits[index];
  return Place::holding(std::move(bytes), place.address());
}

} // namespace closure::swift
