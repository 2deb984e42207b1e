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
  /// Some of a payload's bits.
  struct Mask {
    /// The offset and the bits of each byte that has any.
    std::vector<std::pair<uint64_t, uint8_t>> bytes;
    unsigned count = 0;

    Mask() = default;
    explicit Mask(const std::vector<uint8_t> &bits);
    /// The first 32 of them at `place`, packed together.
    uint64_t gather(const Place &place, Memory &memory) const;
  };

  void layOutSingle();
  void layOutMultiple(std::vector<uint8_t> spare);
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
  Mask usedBits;
  Mask tagBits;
  Mask spareBits;
};

} // namespace closure::swift
