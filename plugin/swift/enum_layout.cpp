#include "swift/enum_layout.h"

#include "core/error.h"

#include <bit>

namespace closure::swift {
namespace {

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

EnumLayout::Mask::Mask(const std::vector<uint8_t> &bits) {
  for (auto [offset, byte] : llvm::enumerate(bits)) {
    count += std::popcount(byte);
    if (byte != 0)
      bytes.emplace_back(offset, byte);
  }
}

uint64_t EnumLayout::Mask::gather(const Place &place, Memory &memory) const {
  uint64_t result = 0;
  unsigned gathered = 0;
  for (size_t index = 0; index < bytes.size() && gathered < 32; ++index) {
    auto byte = (place + bytes[index].first).read<uint8_t>(memory);
    for (unsigned bits = bytes[index].second; bits != 0 && gathered < 32; bits &= bits - 1)
      result |= uint64_t{byte >> std::countr_zero(bits) & 1U} << gathered++;
  }
  return result;
}

EnumLayout::EnumLayout(Types payloadTypes, uint64_t emptyCases, std::vector<uint8_t> spare)
    : payloads(std::move(payloadTypes)), emptyCases(emptyCases) {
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
    layOutMultiple(std::move(spare));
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

void EnumLayout::layOutMultiple(std::vector<uint8_t> spare) {
  spare.resize(payloadSize);
  std::vector<uint8_t> used(payloadSize);
  llvm::transform(spare, used.begin(), std::bit_not<uint8_t>());
  usedBits = Mask(used);
  unsigned available = Mask(spare).count;
  uint64_t tags = payloads.size() + tagsForEmptyCases(emptyCases, usedBits.count);
  unsigned needed = llvm::Log2_64_Ceil(tags);
  if (needed > available)
    extraBytes = bytesForTags(uint64_t{1} << (needed - available));
  // The tag takes the most significant of the spare bits.
  std::vector<uint8_t> tag(payloadSize);
  for (uint64_t bit = payloadSize * 8; bit-- > 0 && needed > 0;) {
    uint8_t mask = spare[bit / 8] & (1U << (bit % 8));
    tag[bit / 8] |= mask;
    spare[bit / 8] &= ~mask;
    needed -= mask != 0;
  }
  tagBits = Mask(tag);
  spareBits = Mask(spare);
  whole.extraInhabitants = patternsLeft(available + (extraBytes * 8), tags);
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
  std::optional<uint32_t> inhabitant = payloads[0]->extraInhabitant(place, memory);
  return inhabitant ? 1 + uint64_t{*inhabitant} : 0;
}

uint64_t EnumLayout::multipleCaseAt(const Place &place, Memory &memory) const {
  uint64_t cases = payloads.size() + emptyCases;
  unsigned inPayload = tagBits.count;
  uint64_t tag = tagBits.gather(place, memory) | extraTag(place, memory) << inPayload;

  // Extra inhabitants count down from all ones, in every spare bit, with the tag's own lowest.
  uint64_t all =
      llvm::maxUIntN(std::min<uint64_t>(inPayload + spareBits.count + (extraBytes * 8), 32));
  uint64_t fromTop = all - ((tag | spareBits.gather(place, memory) << inPayload) & all);
  if (fromTop < whole.extraInhabitants)
    return cases + fromTop;

  if (tag < payloads.size())
    return tag;
  unsigned width = std::min(usedBits.count, 32U);
  uint64_t index =
      payloads.size() + ((tag - payloads.size()) << width | usedBits.gather(place, memory));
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
  if (tagBits.gather(place, memory) == 0)
    return place;
  Place::Bytes bytes(payloadSize);
  for (size_t index = 0; index < payloadSize; ++index)
    if (uint8_t byte = 0; (place + index).tryRead(memory, bytesOf(byte)))
      bytes[index] = byte;
  for (auto [offset, bits] : tagBits.bytes)
    if (bytes[offset])
      *bytes[offset] &= ~bits;
  return Place::holding(std::move(bytes), place.address());
}

} // namespace closure::swift
