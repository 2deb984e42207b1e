#include "core/place.h"

#include "core/error.h"

namespace closure {

Place Place::at(Address address) {
  Place place;
  place.origin = address;
  return place;
}

Place Place::holding(Bytes bytes, std::optional<Address> origin) {
  Place place;
  place.origin = origin;
  place.held = std::make_shared<const Bytes>(std::move(bytes));
  return place;
}

Place Place::ofWords(std::initializer_list<uint64_t> words) {
  Bytes bytes;
  for (uint64_t word : words)
    for (uint8_t byte : bytesOf(word))
      bytes.emplace_back(byte);
  return holding(std::move(bytes));
}

Place Place::operator+(uint64_t distance) const {
  Place place = *this;
  place.offset += distance;
  if (origin)
    place.origin = *origin + distance;
  return place;
}

std::optional<uint64_t> Place::offsetFrom(const Place &base) const {
  if (origin && base.origin)
    return *origin >= *base.origin ? std::optional(*origin - *base.origin) : std::nullopt;
  if (held && held == base.held && offset >= base.offset)
    return offset - base.offset;
  return std::nullopt;
}

bool Place::tryRead(Memory &memory, std::span<uint8_t> buffer) const {
  if (buffer.empty())
    return true;
  if (!held)
    return origin && memory.readSome(*origin, buffer) == buffer.size();
  if (offset > held->size() || buffer.size() > held->size() - offset)
    return false;
  for (size_t index = 0; index < buffer.size(); ++index) {
    const std::optional<uint8_t> &byte = (*held)[offset + index];
    if (!byte)
      return false;
    buffer[index] = *byte;
  }
  return true;
}

void Place::read(Memory &memory, std::span<uint8_t> buffer) const {
  if (origin && !held)
    memory.readAll(*origin, buffer);
  else if (!tryRead(memory, buffer))
    fail("optimised out: the program does not keep this part of the value here");
}

uint64_t Place::number(Memory &memory, uint64_t size) const {
  uint64_t value = 0;
  read(memory, bytesOf(value).first(std::min(size, wordSize)));
  return value;
}

} // namespace closure
