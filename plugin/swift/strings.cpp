// String, Character and Substring.
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

struct StringWords {
  uint64_t countAndFlags;
  uint64_t object;

  bool isImmortal() const { return field<63, 1>(object); }
  bool isSmall() const { return field<61, 1>(object); }
  bool isForeign() const { return field<60, 1>(object); }
  bool isTailAllocated() const { return field<60, 1>(countAndFlags); }
  uint64_t count() const { return isSmall() ? field<56, 4>(object) : field<0, 48>(countAndFlags); }
  Address address() const { return field<0, 60>(object); }
};

/// Where the text is in native storage. A literal's address is biased to match.
constexpr uint64_t textOffset = 32;
/// Where shared storage keeps the pointer to its text.
constexpr uint64_t sharedTextOffset = 24;

class StringType final : public SwiftType {
public:
  StringType(Runtime &runtime, llvm::StringRef name)
      : SwiftType(runtime, standardIdentity(name, {})),
        boundsSize(name == "Substring" ? 2 * wordSize : 0) {}

  std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const override {
    return pointerInhabitant(place + boundsSize + wordSize, source);
  }

  Node open(const Place &place, Reader &reader) const override {
    Place guts = place + boundsSize;
    auto words = guts.read<StringWords>(memory);
    if (words.object < leastValidPointer)
      fail("it is not initialised yet");
    std::optional<Object> storage;
    if (!words.isSmall() && !words.isImmortal()) {
      storage = readObject(runtime, words.address()).object;
      if (storage->state == State::Deiniting)
        fail("its text at {0} has been freed", hex(storage->address));
      storage->kind = "storage";
      storage->size.reset();
    }
    uint64_t begin = boundsSize ? field<16, 48>(place.word(memory)) : 0;
    uint64_t end = boundsSize ? field<16, 48>((place + wordSize).word(memory)) : words.count();
    if (begin > end || end > words.count())
      fail("its bounds lie outside its string: the value is not initialised, or damaged");
    Node node = reader.text(textOf(words, guts) + begin, end - begin);
    node.value.object = storage;
    node.explain = [=, this, head = node.value.head](Sketch &sketch) {
      explain(sketch, place, words, head);
    };
    return node;
  }

private:
  Layout computeLayout() const override {
    return Layout::pointers((boundsSize / wordSize) + 2, false);
  }

  /// Its storage holds only text, so it is on no path to anything.
  void listReferences(References &) const override {}

  Place textOf(const StringWords &words, const Place &guts) const {
    if (words.isSmall())
      return guts;
    if (words.isForeign())
      fail("its text is not stored as UTF-8: the value is not initialised, or damaged");
    return Place::at(words.isTailAllocated() ? words.address() + textOffset
                                             : memory.word(words.address() + sharedTextOffset));
  }

  void explain(Sketch &sketch, const Place &place, const StringWords &words,
               const std::string &text) const {
    Place guts = place + boundsSize;
    sketch.part(place, boundsSize, "bounds", "its start and end in the string");
    if (words.isSmall()) {
      sketch.part(guts, sizeof words, "small string", text);
      return;
    }
    sketch.word(guts, "count", format("{0} bytes of UTF-8, and flags", words.count()));
    sketch.word(guts + wordSize, words.isImmortal() ? "literal" : "storage", text);
  }

  /// A Substring has its start and its end in front of the whole string.
  uint64_t boundsSize;
};

} // namespace

TypeRef stringType(Runtime &runtime, llvm::StringRef name, const Types &) {
  return llvm::is_contained({"String", "Character", "Substring"}, name)
             ? runtime.make<StringType>(name)
             : nullptr;
}

} // namespace closure::swift
