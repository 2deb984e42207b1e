// A value's memory, word by word, with what each word means.
#pragma once

#include "core/type.h"

namespace closure {

/// Collects what a language knows about the words of a value, apart from its children.
class Sketch {
public:
  struct Region {
    std::string title;
    Place place;
    uint64_t size = 0;
    /// Set for a value's own bytes, but not for an object.
    std::optional<Extent> extent;
  };

  struct Part {
    Place place;
    uint64_t size = 0;
    std::string label;
    std::string meaning;
  };

  /// Storage that the value points to: a context, a box, an instance, a buffer.
  void region(std::string title, Address address, uint64_t size) {
    regions.push_back({std::move(title), Place::at(address), size});
  }

  void part(const Place &place, uint64_t size, std::string label, std::string meaning) {
    parts.push_back({place, size, std::move(label), std::move(meaning)});
  }

  void word(const Place &place, std::string label, std::string meaning) {
    part(place, wordSize, std::move(label), std::move(meaning));
  }

  std::vector<Region> regions;
  std::vector<Part> parts;
  /// Values whose own storage belongs to the picture, as an object that serves as a context.
  std::vector<Slot> inside;
};

struct Word {
  struct Note {
    std::string label;
    std::string meaning;
  };

  std::optional<Address> address;
  /// Less than a word at the end of a region.
  uint64_t size = wordSize;
  std::optional<uint64_t> raw;
  std::vector<Note> notes;
};

struct WordRegion {
  std::string title;
  std::optional<Address> address;
  uint64_t size = 0;
  std::optional<Extent> extent;
  std::vector<Word> words;
  bool truncated = false;
};

/// The value's own bytes, then the storage that it points to, and a closure's boxes.
std::vector<WordRegion> explainWords(const Slot &slot, Reader &reader);

} // namespace closure
