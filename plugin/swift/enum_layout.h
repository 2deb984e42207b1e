// How an enum's bytes tell its cases apart. Cases are numbered with those that have payloads first.
#pragma once

#include "swift/swift_type.h"

namespace closure::swift {

class EnumLayout {
public:
  /// `spare` is the mask of the bits that no payload uses, and matters only with several.
  EnumLayout(Types payloadTypes, uint64_t emptyCases, std::vector<uint8_t> spare);

  const Layout &layout() const { return whole; }

  /// A number past the last case is that many extra inhabitants on.
  uint64_t caseAt(const Place &place, Memory &memory) const;

  /// The payload's bytes, without the tag that was kept in its spare bits.
  Place payloadAt(const Place &place, Memory &memory) const;

private:
  void layOutSingle();
  void layOutMultiple();
  uint64_t singleCaseAt(const Place &place, Memory &memory) const;
  uint64_t multipleCaseAt(const Place &place, Memory &memory) const;
  uint64_t extraTag(const Place &place, Memory &memory) const;

  Types payloads;
  uint64_t emptyCases;
  Layout whole;
  uint64_t payloadSize = 0;
  /// Tag bytes after the payload.
  uint64_t extraBytes = 0;
  /// With several payloads, each of their bits is in one of these three masks.
  std::vector<uint8_t> usedBits;
  std::vector<uint8_t> tagBits;
  std::vector<uint8_t> spareBits;
};

} // namespace closure::swift
