#include "cxx/containers.h"

#include "core/words.h"
#include "cxx/library.h"
#include "cxx/runtime.h"

#include <unordered_set>

namespace closure::cxx {
namespace {

using enum Structure;
using enum Library;

constexpr uint64_t uncounted = ContainerLayout::uncounted;

constexpr std::array<ContainerLayout, 21> layouts{{
    // name, library, size, structure, first, count, next, node header, witness
    {"std::vector", Gnu, 24, Vector, 0, 8, 16},
    {"std::vector", Llvm, 24, Vector, 0, 8, 16},
    {"std::vector<bool>", Gnu, 40, Bits, 0, 16, 0},
    {"std::vector<bool>", Llvm, 24, Bits, 0, 8, 0},
    {"std::deque", Gnu, 80, Deque, 16, 48, 0},
    {"std::deque", Llvm, 48, Deque, 32, 40, 8},
    {"std::list", Gnu, 24, Chain, 0, 16, 0, 16},
    {"std::list", Llvm, 24, Chain, 8, 16, 8, 16},
    {"std::forward_list", Gnu, 8, Chain, 0, uncounted, 0, 8},
    {"std::forward_list", Llvm, 8, Chain, 0, uncounted, 0, 8},
    {"std::map", Gnu, 48, Tree, 16, 40, 16, 32},
    {"std::map", Llvm, 24, Tree, 8, 16, 0, 25},
    {"std::set", Gnu, 48, Tree, 16, 40, 16, 32},
    {"std::set", Llvm, 24, Tree, 8, 16, 0, 25},
    {"std::unordered_map", Gnu, 56, Chain, 16, 24, 0, 8},
    {"std::unordered_map", Llvm, 40, Chain, 16, 24, 0, 16},
    {"std::unordered_set", Gnu, 56, Chain, 16, 24, 0, 8},
    {"std::unordered_set", Llvm, 40, Chain, 16, 24, 0, 16},
    {"absl::flat_hash_map", Any, 40, Slots, 8, 16, 0, 0, "size_"},
    {"absl::flat_hash_set", Any, 40, Slots, 8, 16, 0, 0, "size_"},
    {"absl::InlinedVector", Any, 0, Inlined, 8, 0, 0, 0, "metadata_"},
}};

/// With an allocator of one word, as those of `std::pmr` are.
constexpr std::array<ContainerLayout, 16> layoutsWithAllocator{{
    {"std::vector", Gnu, 32, Vector, 8, 16, 24},
    {"std::vector", Llvm, 32, Vector, 0, 8, 16},
    {"std::deque", Gnu, 88, Deque, 24, 56, 0},
    {"std::deque", Llvm, 64, Deque, 40, 48, 8},
    {"std::list", Gnu, 32, Chain, 8, 24, 0, 16},
    {"std::list", Llvm, 32, Chain, 8, 16, 8, 16},
    {"std::forward_list", Gnu, 16, Chain, 8, uncounted, 0, 8},
    {"std::forward_list", Llvm, 16, Chain, 0, uncounted, 0, 8},
    {"std::map", Gnu, 56, Tree, 24, 48, 16, 32},
    {"std::map", Llvm, 32, Tree, 8, 24, 0, 25},
    {"std::set", Gnu, 56, Tree, 24, 48, 16, 32},
    {"std::set", Llvm, 32, Tree, 8, 24, 0, 25},
    {"std::unordered_map", Gnu, 64, Chain, 24, 32, 0, 8},
    {"std::unordered_map", Llvm, 56, Chain, 24, 40, 0, 16},
    {"std::unordered_set", Gnu, 64, Chain, 24, 32, 0, 8},
    {"std::unordered_set", Llvm, 56, Chain, 24, 40, 0, 16},
}};

/// No process holds more than this many of anything.
constexpr uint64_t maxCount = uint64_t{1} << 40;

[[noreturn]] void damaged(const char *what) {
  fail("this {0} is not initialised, or is damaged", what);
}

Elements vectorElements(const ContainerLayout &layout, uint64_t stride, const Place &place,
                        Memory &memory) {
  Address begin = (place + layout.first).word(memory);
  Address end = (place + layout.count).word(memory);
  // The optimiser may drop the capacity of a vector in registers.
  Address limit = attempt([&] { return (place + layout.next).word(memory); }).value_or(end);
  if (begin > end || end > limit || (end - begin) % stride != 0 ||
      (begin != end && !(memory.isReadable(begin) && memory.isReadable(end - 1))))
    damaged("vector");
  return {(end - begin) / stride,
          [=](uint64_t index) { return begin + (index * stride); },
          {begin, limit}};
}

Elements dequeElements(const ContainerLayout &layout, uint64_t stride, const Place &place,
                       Memory &memory) {
  struct Iterator {
    Address current, first, last, block;
  };
  uint64_t perBlock = 0;
  uint64_t start = 0;
  uint64_t count = 0;
  Address blocks = 0;
  if (layout.library == Gnu) {
    auto begin = (place + layout.first).read<Iterator>(memory);
    auto end = (place + layout.count).read<Iterator>(memory);
    perBlock = std::max<uint64_t>(512 / stride, 1);
    blocks = begin.block;
    start = (begin.current - begin.first) / stride;
    count =
        ((end.block - blocks) / wordSize * perBlock) + ((end.current - end.first) / stride) - start;
    if (blocks && (start >= perBlock || begin.last - begin.first != perBlock * stride))
      damaged("deque");
  } else {
    perBlock = stride < 256 ? 4096 / stride : 16;
    blocks = (place + layout.next).word(memory);
    start = (place + layout.first).word(memory);
    count = (place + layout.count).word(memory);
    if (count && start + count > ((place + (layout.next + wordSize)).word(memory) - blocks) /
                                     wordSize * perBlock)
      damaged("deque");
  }
  auto blockOf = [=, &memory](uint64_t index) -> AddressRange {
    Address block = memory.word(blocks + ((start + index) / perBlock * wordSize));
    return {block, block + (perBlock * stride)};
  };
  return {.count = count,
          .at =
              [=](uint64_t index) {
                return blockOf(index).begin + ((start + index) % perBlock * stride);
              },
          .blockOf = blockOf};
}

/// Remembers the nodes that it has passed, and refuses to pass one twice.
class NodeWalk {
public:
  NodeWalk(const ContainerLayout &layout, Address first, Memory &memory)
      : cursor(layout, first), memory(memory) {}

  /// Zero past the last one.
  Address at(uint64_t index) {
    while (nodes.size() <= index) {
      if (isDamaged)
        damaged("container");
      isDamaged = true;
      Address node = cursor.next([&](Address link) { return memory.word(link); });
      if (node % wordSize != 0 || (node != 0 && !seen.insert(node).second))
        damaged("container");
      isDamaged = false;
      if (node == 0)
        return 0;
      nodes.push_back(node);
    }
    return nodes[index];
  }

private:
  NodeCursor cursor;
  Memory &memory;
  bool isDamaged = false;
  std::vector<Address> nodes;
  std::unordered_set<Address> seen;
};

Elements nodeElements(const ContainerLayout &layout, Extent element, const Place &place,
                      Memory &memory) {
  constexpr uint64_t maxCounted = 500'000;
  auto walk = std::make_shared<NodeWalk>(layout, (place + layout.first).word(memory), memory);
  uint64_t count = 0;
  if (layout.count != uncounted)
    count = (place + layout.count).word(memory);
  else
    while (walk->at(count))
      if (++count > maxCounted)
        fail("this list has more than {0} elements, and does not record how many", maxCounted);
  // A circular list ends at its own header.
  Address header = headerOf(layout, place.address().value_or(0));
  return {count, [=, offset = alignUp(layout.nodeHeader, element.alignment)](uint64_t index) {
            Address node = walk->at(index);
            if (node == 0 || node == header)
              damaged("container");
            return node + offset;
          }};
}

Elements slotElements(const ContainerLayout &layout, uint64_t stride, const Place &place,
                      Memory &memory) {
  Address controls = (place + layout.next).word(memory);
  Address slots = (place + layout.first).word(memory);
  uint64_t count = (place + layout.count).word(memory);
  uint64_t capacity = (place + (layout.count + wordSize)).word(memory);
  if (count > capacity || capacity > maxCount || !llvm::isPowerOf2_64(capacity + 1) ||
      (capacity > 0 && (slots <= controls || slots - controls > (2 * capacity) + 256 ||
                        !memory.isReadable(slots + (capacity * stride) - 1))))
    damaged("table");
  auto used = std::make_shared<std::vector<uint64_t>>();
  return {count,
          [=, &memory](uint64_t index) {
            for (uint64_t slot = used->empty() ? 0 : used->back() + 1; used->size() <= index;
                 ++slot) {
              if (slot >= capacity)
                damaged("table");
              if (memory.read<int8_t>(controls + slot) >= 0)
                used->push_back(slot);
            }
            return slots + ((*used)[index] * stride);
          },
          {slots, slots + (capacity * stride)}};
}

Elements inlinedElements(const ContainerLayout &layout, Extent element, const Place &place,
                         Memory &memory) {
  uint64_t word = (place + layout.count).word(memory);
  uint64_t count = word / 2;
  Place data = place + alignUp(layout.first, element.alignment);
  bool isAllocated = word % 2 == 1;
  if (!isAllocated && !data.address())
    fail("optimised out: this vector is not in memory");
  Address first = isAllocated ? data.word(memory) : *data.address();
  uint64_t capacity = isAllocated ? (data + wordSize).word(memory) : 0;
  if (isAllocated && (count > capacity || capacity > maxCount))
    damaged("vector");
  return {count, [=](uint64_t index) { return first + (index * element.stride()); },
          isAllocated ? AddressRange{first, first + (capacity * element.stride())}
                      : AddressRange()};
}

bool fitsLayout(const CxxType &type, const ContainerLayout &layout) {
  if (!layout.witness)
    return hasLibrarySize(type, layout.size);
  std::optional<Field> witness = type.findField(layout.witness);
  return witness && witness->offset == layout.count &&
         (layout.size != 0 ? type.extent().size == layout.size
                           : witness->type && witness->type->extent().size == wordSize);
}

Node bitsNode(const ContainerLayout &layout, const CxxType &type, const Place &place) {
  Memory &memory = type.runtime.memory;
  Address words = (place + layout.first).word(memory);
  uint64_t count = (place + layout.count).word(memory);
  if (layout.library == Gnu)
    count = ((count - words) * 8) + (place + (layout.count + wordSize)).read<uint32_t>(memory);
  if (count > maxCount)
    damaged("vector");
  return Node::sequence(Shape::Elements, count, [words, &memory](uint64_t index) {
    bool bit = (memory.read<uint8_t>(words + (index / 8)) >> (index % 8)) & 1;
    return Slot{.name = elementName(index), .open = [bit](Reader &) {
                  Node node = Node::leaf(llvm::toStringRef(bit).str(), bit);
                  node.value.type = "bool";
                  return node;
                }};
  });
}

} // namespace

Address NodeCursor::next(llvm::function_ref<Address(Address)> linkAt) {
  if (layout.structure == Chain)
    return upcoming ? std::exchange(upcoming, linkAt(upcoming + layout.next)) : 0;
  constexpr size_t maxHeight = 128;
  for (; upcoming; upcoming = linkAt(upcoming + layout.next)) {
    if (ancestors.size() == maxHeight)
      damaged("container");
    ancestors.push_back(upcoming);
  }
  if (ancestors.empty())
    return 0;
  upcoming = linkAt(ancestors.back() + layout.next + wordSize);
  return ancestors.pop_back_val();
}

const ContainerLayout *containerLayoutOf(const CxxType &type) {
  std::string name = type.templateName();
  if (size_t multi = name.find("multi"); multi != std::string::npos)
    name.erase(multi, std::strlen("multi"));
  if (name == "std::vector" && typeNameOf(type.die).starts_with("std::vector<bool"))
    name += "<bool>";
  auto fits = [&](const ContainerLayout &layout) {
    return layout.name == name && layout.library == type.library() && fitsLayout(type, layout);
  };
  if (const auto *usual = llvm::find_if(layouts, fits); usual != layouts.end())
    return usual;
  const auto *larger = llvm::find_if(layoutsWithAllocator, fits);
  TypeRef allocator = larger != layoutsWithAllocator.end() ? ownAllocatorOf(type) : nullptr;
  return allocator && allocator->isSized() && allocator->extent().size == wordSize ? larger
                                                                                   : nullptr;
}

TypeRef ownAllocatorOf(const CxxType &container) {
  constexpr unsigned mostArguments = 5;
  for (unsigned index = mostArguments - 1; index > 0; --index)
    if (TypeRef last = container.argument(index))
      return last->templateName() == "std::allocator" ? nullptr : last;
  return nullptr;
}

ElementLayout elementLayoutOf(const CxxType &container) {
  const CxxType &first = requireArgument(container);
  if (!container.templateName().ends_with("map"))
    return {.value = &first, .extent = first.extent()};
  const CxxType &second = requireArgument(container, 1);
  uint64_t offset = alignUp(first.extent().size, second.extent().alignment);
  return {&first,
          &second,
          offset,
          {offset + second.extent().size,
           std::max(first.extent().alignment, second.extent().alignment)}};
}

Elements elementsOf(const ContainerLayout &layout, Extent element, const Place &place,
                    Memory &memory) {
  Elements elements;
  if (layout.structure == Vector)
    elements = vectorElements(layout, element.stride(), place, memory);
  else if (layout.structure == Deque)
    elements = dequeElements(layout, element.stride(), place, memory);
  else if (layout.structure == Slots)
    elements = slotElements(layout, element.stride(), place, memory);
  else if (layout.structure == Inlined)
    elements = inlinedElements(layout, element, place, memory);
  else
    elements = nodeElements(layout, element, place, memory);
  if (elements.count > maxCount)
    damaged("container");
  return elements;
}

Node containerNode(const ContainerLayout &layout, const CxxType &type, const Place &place) {
  if (layout.structure == Bits)
    return bitsNode(layout, type, place);
  ElementLayout element = elementLayoutOf(type);
  Elements elements = elementsOf(layout, element.extent, place, type.runtime.memory);
  if (layout.structure == Inlined && elements.buffer.size() == 0 &&
      elements.count > type.extent().size / element.extent.stride())
    damaged("vector");
  Node node = Node::sequence(
      element.key ? Shape::Entries : Shape::Elements, elements.count, [=](uint64_t index) {
        Place start = Place::at(elements.at(index));
        Slot value{elementName(index), element.value, start + element.valueOffset};
        return element.key ? entrySlot(index, {.type = element.key, .place = start}, value) : value;
      });
  if (layout.structure == Vector)
    node.explain = [=, &layout](Sketch &sketch) {
      AddressRange buffer = elements.buffer;
      uint64_t stride = element.extent.stride();
      sketch.word(place + layout.first, "begin", "");
      sketch.word(place + layout.count, "end", format("size {0}", elements.count));
      sketch.word(place + layout.next, "limit", format("capacity {0}", buffer.size() / stride));
      if (elements.count > 0)
        sketch.region("elements", buffer.begin, elements.count * stride);
    };
  return node;
}

StringStorage readString(Memory &memory, const Place &place, Library library, uint64_t width) {
  constexpr uint64_t gnuLocalBuffer = 16;
  auto word = [&](uint64_t index) { return (place + (index * wordSize)).word(memory); };
  StringStorage storage;
  // Both count the NUL at the end.
  uint64_t room = 0;
  if (width == 0 || width > 4)
    fail("a string of characters of {0} bytes is not supported", width);
  if (library == Gnu) {
    storage = {Place::at(word(0)), word(1)};
    bool isLocal = word(0) == (place + gnuLocalBuffer).address();
    room = isLocal ? gnuLocalBuffer / width : word(2) + 1;
    if (!isLocal)
      storage.buffer = {word(0), word(0) + (room * width)};
  } else if (auto first = place.read<uint8_t>(memory); first & 1) {
    room = word(0) - 1;
    storage = {Place::at(word(2)), word(1), AddressRange{word(2), word(2) + (room * width)}};
  } else {
    room = ((3 * wordSize) - 1) / width;
    storage = {place + width, uint64_t{first} >> 1};
  }
  if (storage.length >= room || storage.length > maxCount)
    damaged("string");
  return storage;
}

} // namespace closure::cxx
