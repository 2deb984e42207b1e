#include "heap/snapshot.h"

#include "core/error.h"

#include <llvm/ADT/ScopeExit.h>

#include <atomic>

namespace closure::heap {

/// Each thread reads and searches a block by itself. Only the walk over its chunks waits for the
/// block before it, since that is where the first one's address comes from.
class Snapshot::Scan {
public:
  Scan(Tables &tables, AddressSpace &space, ChunkWalker &walker, PointerFilter filter)
      : tables(tables), space(space), walker(walker), filter(filter) {}

  void run(Crew &crew) {
    constexpr size_t blocksPerThread = 16;
    std::vector<Scratch> scratch(crew.size);
    size_t count = tables.blocks.size();
    auto scanSlice = [&](const Slice &slice) {
      // No thread may be left waiting for a block that has failed.
      auto stop = llvm::make_scope_exit([&] {
        turn = stopped;
        turn.notify_all();
      });
      Scratch &own = scratch[slice.member];
      own.buffer.resize(blockSize / wordSize);
      scanBlock(slice.number, own.buffer, own.room);
      stop.release();
    };
    crew.share("Reading memory", count, 1, scanSlice,
               space.allowsThreads() ? count / blocksPerThread : 1);
  }

private:
  static constexpr size_t stopped = SIZE_MAX;
  static constexpr size_t groupsPerBlock = blockSize / groupSize;
  using Marks = std::array<uint64_t, groupsPerBlock>;

  /// One thread's own.
  struct Scratch {
    std::vector<uint64_t> buffer;
    std::span<uint64_t> room;
  };

  size_t readBlock(const Region &region, Address start, std::span<uint8_t> bytes) {
    size_t dead = std::min<size_t>(std::max(start, region.firstLive) - start, bytes.size());
    std::ranges::fill(bytes.first(dead), 0);
    return dead + space.readBulk(start + dead, bytes.subspan(dead));
  }

  void scanBlock(size_t index, std::vector<uint64_t> &buffer, std::span<uint64_t> &room) {
    const Region &region =
        std::ranges::upper_bound(tables.regions, index, {}, &Region::firstBlock)[-1];
    Address start = region.mapping.range.begin + ((index - region.firstBlock) * blockSize);
    AddressRange range{start, std::min(start + blockSize, region.mapping.range.end)};
    size_t read =
        readBlock(region, start, {reinterpret_cast<uint8_t *>(buffer.data()), range.size()}) /
        pageSize * pageSize;
    std::span<const uint64_t> words(buffer.data(), read / wordSize);
    Marks pointers;
    filter.mark(words, pointers.data());

    if (!awaitTurn(index))
      return;
    size_t piecesBefore = tables.pieces.size();
    if (index == region.firstBlock)
      walker.begin(region.mapping);
    findPieces(index, range, words);
    PageAhead morePieces(tables.pieces, piecesBefore, tables.pieces.size());
    size_t expected = index;
    turn.compare_exchange_strong(expected, index + 1);
    turn.notify_all();

    keepWords(index, words, pointers, room);
    // A fault during a turn would hold up every thread.
    morePieces.prepare();
    PageAhead(tables.groups, index * groupsPerBlock, (index + 1) * groupsPerBlock).prepare();
  }

  /// False if the scan has failed. A turn is usually over sooner than a thread could be woken.
  bool awaitTurn(size_t index) {
    constexpr unsigned maxSpins = 2000;
    size_t now = 0;
    for (unsigned spins = 0; (now = turn) != index && now != stopped; ++spins) {
      if (spins < maxSpins)
        __builtin_ia32_pause();
      else
        turn.wait(now);
    }
    return now == index;
  }

  void findPieces(size_t index, AddressRange range, std::span<const uint64_t> words) {
    const LargeVector<Piece> &pieces = tables.pieces;
    size_t first =
        pieces.size() - (!pieces.empty() && pieces.back().start() == range.begin ? 1 : 0);
    tables.blocks[index].firstNode = first;
    if (!words.empty())
      walker.walk(range.begin, words);
    if (words.size_bytes() < range.size())
      walker.skip({range.begin + words.size_bytes(), range.end});
    if (pieces.size() > maxPieces)
      fail("the heap has more than {0} allocations, which is more than can be followed", maxPieces);
    std::span<Group> groups = groupsOf(index);
    for (const Piece &piece : std::span(pieces).subspan(first))
      groups[(piece.start() - range.begin) / groupSize].starts |=
          1U << (piece.start() % groupSize / 16);
  }

  /// Counts and sizes are not pointers, and an object keeps them in its first three words.
  void keepWords(size_t index, std::span<const uint64_t> words, const Marks &pointers,
                 std::span<uint64_t> &room) {
    std::span<Group> groups = groupsOf(index);
    size_t kept = 0;
    size_t starts = 0;
    uint64_t carried = 1;
    for (size_t number = 0; number < groups.size(); ++number) {
      Group &group = groups[number];
      uint64_t first = spreadBits(group.starts);
      if (number < words.size() / 64)
        group.kept = pointers[number] | first | first << 1 | first << 2 | carried;
      carried = first >> 62;
      group.keptBefore = kept;
      group.startsBefore = starts;
      kept += std::popcount(group.kept);
      starts += std::popcount(group.starts);
    }
    if (room.size() < kept)
      room = {tables.keptWords.data() + nextWord.fetch_add(roomSize), roomSize};
    uint64_t *value = std::exchange(room, room.subspan(kept)).data();
    tables.blocks[index].values = value;
    for (size_t number = 0; number < groups.size(); ++number)
      for (uint64_t bits = groups[number].kept; bits != 0; bits &= bits - 1)
        *value++ = words[(number * 64) + std::countr_zero(bits)];
  }

  std::span<Group> groupsOf(size_t index) {
    return std::span(tables.groups).subspan(index * groupsPerBlock, groupsPerBlock);
  }

  /// Moves bit n to bit 2n.
  static uint64_t spreadBits(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000'ffff'0000'ffff;
    bits = (bits | bits << 8) & 0x00ff'00ff'00ff'00ff;
    bits = (bits | bits << 4) & 0x0f0f'0f0f'0f0f'0f0f;
    bits = (bits | bits << 2) & 0x3333'3333'3333'3333;
    return (bits | bits << 1) & 0x5555'5555'5555'5555;
  }

  Tables &tables;
  AddressSpace &space;
  ChunkWalker &walker;
  PointerFilter filter;
  std::atomic<size_t> nextWord = 0;
  /// The block whose chunks are to be walked next.
  std::atomic<size_t> turn = 0;
};

void Snapshot::chooseRegions(AddressSpace &space, size_t threadCount, Coverage &coverage) {
  std::vector<ThreadState> threads = space.threads();
  std::ranges::sort(threads, {}, &ThreadState::stackPointer);
  size_t blockCount = 0;
  for (Mapping mapping : space.mappings()) {
    AddressRange &range = mapping.range;
    range = {alignUp(range.begin, pageSize), range.end / pageSize * pageSize};
    if (range.end <= range.begin)
      continue;
    if (range.size() > maxMapping) {
      coverage.addGap(format("the mapping at {0} is larger than {1} GiB, and was left out",
                             hex(range.begin), maxMapping >> 30));
      continue;
    }
    // Below its red zone a stack is dead, mostly untouched, and left out of a minidump. But a
    // fiber's may lie within the heap, or have been joined with the mappings below it.
    Address firstLive = 0;
    auto thread = std::ranges::lower_bound(threads, range.begin, {}, &ThreadState::stackPointer);
    if (thread != threads.end() && range.contains(thread->stackPointer) && !mapping.isImage) {
      auto first = space.memory().tryRead<std::array<uint64_t, 2>>(range.begin);
      if (!first || !startsAllocatorMemory(range.begin, (*first)[0], (*first)[1], range.size())) {
        tables->stacks.emplace_back(range, *thread);
        firstLive = !first || mapping.isOneStack ? thread->stackPointer - abi::redZone : 0;
        range.begin = std::max(range.begin, firstLive / pageSize * pageSize);
      }
    }
    tables->regions.push_back({mapping, blockCount, firstLive});
    blockCount += llvm::divideCeil(range.size(), blockSize);
    coverage.bytes += range.size();
  }
  tables->blocks.resize(blockCount);
  tables->groups.resize(blockCount * (blockSize / groupSize));
  // Less than one block's worth of a room goes unused, but for the last of each thread.
  tables->keptWords.reserve(roomSize *
                            ((coverage.bytes / ((roomSize * wordSize) - blockSize)) + threadCount));
}

Snapshot::Snapshot(AddressSpace &space, Crew &crew, Coverage &coverage) {
  tables->images = space.images();
  for (std::string &gap : space.gaps())
    coverage.addGap(std::move(gap));
  chooseRegions(space, crew.size, coverage);
  if (tables->regions.empty())
    fail("LLDB lists no writable memory for this process, so its heap cannot be searched. Use a "
         "full core, or a live process");

  std::vector<AddressRange> targets = tables->images;
  for (const Region &region : tables->regions)
    targets.push_back(region.mapping.range);
  for (const auto &[range, thread] : tables->stacks)
    targets.push_back(range);
  // Growing by doubling would copy the list while the other threads wait. Unused room is never
  // touched.
  tables->pieces.reserve(std::min<uint64_t>(coverage.bytes / ChunkHeader::minSize, maxPieces));
  ChunkWalker walker(tables->pieces, coverage);
  Scan(*tables, space, walker, PointerFilter(std::move(targets))).run(crew);
  walker.begin({});
  tables->outside = std::move(walker.outsidePieces);
  blocks = tables->blocks.data();
  groups = tables->groups.data();
  pieces = tables->pieces.data();
  pieceCount = tables->pieces.size() - 1;

  for (NodeId node : cachedFreeChunks(*this, walker))
    tables->pieces[node].markFree();
  if (!walker.hasMainArena)
    coverage.addGap("the main arena of glibc's allocator was not found, so small allocations could "
                    "not be seen");
}

bool Snapshot::findRegion(Address address) const {
  // A large array has a mapping of its own, and its elements are in another.
  if (previous.contains(address)) {
    std::swap(recent, previous);
    return true;
  }
  // Most other words are numbers, or point to a few places in code.
  const std::vector<Region> &regions = tables->regions;
  AddressRange &gap = recentGaps[slotFor(address)];
  if (address < regions.front().mapping.range.begin ||
      address >= regions.back().mapping.range.end || gap.contains(address))
    return false;
  auto after = std::ranges::upper_bound(
      regions, address, {}, [](const Region &region) { return region.mapping.range.begin; });
  if (!after[-1].mapping.range.contains(address)) {
    gap = {after[-1].mapping.range.end, after->mapping.range.begin};
    return false;
  }
  AddressRange range = after[-1].mapping.range;
  previous = recent;
  recent = {range.begin, range.size(), range.begin - (after[-1].firstBlock * blockSize),
            after[-1].mapping.isImage};
  return true;
}

bool Snapshot::findImage(Address address) const {
  const std::vector<AddressRange> &images = tables->images;
  if (images.empty() || address < images.front().begin || address >= images.back().end)
    return false;
  auto after = std::ranges::upper_bound(images, address, {}, &AddressRange::begin);
  if (!after[-1].contains(address))
    return false;
  recentImages[slotFor(address)] = after[-1];
  return true;
}

const ThreadState *Snapshot::threadAt(Address address) const {
  const auto &stacks = tables->stacks;
  auto after = std::ranges::upper_bound(stacks, address, {},
                                        [](const auto &stack) { return stack.first.begin; });
  return after != stacks.begin() && after[-1].first.contains(address) ? &after[-1].second : nullptr;
}

} // namespace closure::heap
