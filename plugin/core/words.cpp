#include "core/words.h"

#include "core/error.h"
#include "core/text.h"
#include "core/tree.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace closure {
namespace {

class Explainer {
public:
  explicit Explainer(Reader &reader) : reader(reader), budget(reader.limits.values) {}

  std::vector<WordRegion> explain(const Slot &slot) {
    Node node = reader.open(slot);
    const Value &value = node.value;
    if (slot.type && slot.unavailable.empty()) {
      Extent extent = slot.type->extent();
      sketch.regions.push_back({slot.name + ": " + value.type, slot.place, extent.size, extent});
    }
    if (node.explain)
      node.explain(sketch);
    addChildren(node, "", 0);
    for (const Slot &inner : std::exchange(sketch.inside, {})) {
      Node opened = reader.open(inner);
      if (opened.explain)
        opened.explain(sketch);
      addChildren(opened, "", 0);
    }
    if (slot.type && !describes(slot.place))
      addWhole(slot, slot.name);

    std::vector<WordRegion> regions;
    regions.reserve(sketch.regions.size());
    for (const Sketch::Region &region : sketch.regions)
      regions.push_back(wordsOf(region));
    bool nothingRead = regions.empty() || (!regions[0].words.empty() && !regions[0].words[0].raw);
    if (nothingRead && !value.unavailable.empty())
      fail("cannot read '{0}': {1}", slot.name, value.unavailable);
    return regions;
  }

private:
  bool describes(const Place &place) const {
    return llvm::any_of(
        sketch.parts, [&](const Sketch::Part &part) { return part.place.offsetFrom(place) == 0; });
  }

  void addChildren(const Node &node, const std::string &path, unsigned depth) {
    if (!node.expands)
      return;
    uint64_t count = std::min({node.value.count, reader.limits.children, budget});
    budget -= count;
    isCut |= count < node.value.count;
    for (uint64_t index = 0; index < count; ++index) {
      Slot child = childOf(node, index);
      add(child, path.empty() ? child.name : childPath(path, child.name), depth + 1);
    }
  }

  void add(const Slot &slot, const std::string &path, unsigned depth) {
    Node node = reader.open(slot);
    const Value &value = node.value;
    if (value.box && node.explain) {
      // The language explains the box's header. What it holds is explained as any value is.
      Sketch boxed;
      node.explain(boxed);
      sketch.word(slot.place, path, "box " + hex(value.box->address));
      for (Sketch::Region &region : llvm::MutableArrayRef(boxed.regions).take_front(1)) {
        region.title = "box of " + path;
        sketch.regions.push_back(region);
        for (const Sketch::Part &part : boxed.parts)
          if (auto offset = part.place.offsetFrom(region.place);
              offset && *offset < *value.address - value.box->address)
            sketch.parts.push_back(part);
        addSummary(slot, Place::at(*value.address),
                   region.size - (*value.address - value.box->address), path);
      }
    } else if (isFlat(slot, node) && depth < reader.limits.depth) {
      addChildren(node, path, depth);
    } else if (slot.type) {
      addWhole(slot, path);
    }
  }

  /// Whether the children lie within the value's own bytes, as a struct's do.
  static bool isFlat(const Slot &slot, const Node &node) {
    if (node.value.shape == Shape::Entry)
      return true;
    return node.value.shape == Shape::Fields && node.value.count > 0 && !node.value.object &&
           node.value.dynamicType.empty() && node.value.head.empty() && !node.explain &&
           node.value.address == slot.place.address();
  }

  void addWhole(const Slot &slot, const std::string &path) {
    if (std::optional<Extent> extent = attempt([&] { return slot.type->extent(); }))
      addSummary(slot, slot.place, extent->size, path);
  }

  void addSummary(const Slot &slot, const Place &place, uint64_t size, const std::string &path) {
    Limits limits = reader.limits;
    limits.depth = 1;
    limits.values = 16;
    limits.stringLength = 80;
    Reader brief(reader.memory, limits);
    Value value = decode(slot, brief);
    sketch.part(place, size, path, value.type + " = " + value.summary);
  }

  WordRegion wordsOf(const Sketch::Region &region) {
    WordRegion result{region.title, region.place.address(), region.size, region.extent};
    std::map<uint64_t, const Sketch::Part *> parts;
    uint64_t described = 0;
    for (const Sketch::Part &part : sketch.parts)
      if (auto offset = part.place.offsetFrom(region.place);
          offset && *offset < region.size && part.size)
        if (parts.try_emplace(*offset, &part).second)
          described = std::max(described, *offset + part.size);

    // Where children were left out, the words after the last one are not padding.
    uint64_t size = std::min({region.size, isCut ? std::max(described, wordSize) : region.size,
                              reader.limits.values * wordSize});
    result.truncated = size < region.size;
    for (uint64_t offset = 0; offset < size; offset += wordSize) {
      Word word{(region.place + offset).address(), std::min(wordSize, region.size - offset)};
      word.raw = attempt([&] { return (region.place + offset).number(reader.memory, word.size); });
      word.notes = notesFor(parts, offset, offset + word.size);
      result.words.push_back(std::move(word));
    }
    return result;
  }

  static std::vector<Word::Note> notesFor(const std::map<uint64_t, const Sketch::Part *> &parts,
                                          uint64_t begin, uint64_t end) {
    std::vector<Word::Note> notes;
    uint64_t covered = begin;
    auto next = parts.lower_bound(begin);
    if (next != parts.begin()) {
      auto [offset, part] = *std::prev(next);
      if (offset + part->size > begin) {
        notes.push_back({part->label, "(continued)"});
        covered = offset + part->size;
      }
    }
    auto padTo = [&](uint64_t offset) {
      if (covered < offset)
        notes.push_back({"padding", counted(offset - covered, "byte")});
    };
    for (; next != parts.end() && next->first < end; ++next) {
      auto [offset, part] = *next;
      padTo(offset);
      notes.push_back({part->label, part->meaning});
      if (offset > begin)
        notes.back().meaning += format(" (at +{0})", offset - begin);
      covered = std::max(covered, offset + part->size);
    }
    padTo(end);
    return notes;
  }

  Reader &reader;
  uint64_t budget;
  bool isCut = false;
  Sketch sketch;
};

} // namespace

std::vector<WordRegion> explainWords(const Slot &slot, Reader &reader) {
  return Explainer(reader).explain(slot);
}

} // namespace closure
