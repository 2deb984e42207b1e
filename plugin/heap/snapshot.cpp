#include "heap/snapshot.h"

#include "core/error.h"

#include <llvm/Support/Threading.h>

#include <atomic>
#include <thread>

namespace closure::heap {

/// Each thread reads and searches a block by itself. Only the walk over its chunks waits for the
/// block before it, since that is where the first one's address comes from.
class Snapshot::Scan {
public:
  Scan(Snapshot &snapshot, AddressSpace &space, ChunkWalker &walker, PointerFilter filter)
      : snapshot(snapshot), space(space), walker(walker), filter(filter) {}

  void run() {
    constexpr size_t blocksPerThread = 16;
    constexpr size_t maxThreads = 16;
    size_t threads = std::min({size_t{llvm::hardware_concurrency().compute_thread_count()},
                               maxThreads, snapshot.blocks.size() / blocksPerThread});
    {
      std::vector<std::jthread> helpers;
      for (size_t count = 1; count < threads && space.allowsThreads(); ++count)
        helpers.emplace_back([this] { work(false); });
      work(true);
    }
    if (failure)
      std::rethrow_exception(failure);
  }

private:
  static constexpr size_t stopped = SIZE_MAX;

  void work(bool reportsProgress) {
    try {
      std::vector<uint64_t> buffer(blockSize / wordSize);
      for (size_t index = 0; turn != stopped && (index = nextBlock++) < snapshot.blocks.size();) {
        scanBlock(index, buffer);
        if (reportsProgress)
          space.progress("Reading memory", index, snapshot.blocks.size());
      }
    } catch (const std::exception &) {
      if (turn.exchange(stopped) != stopped)
        failure = std::current_exception();
      turn.notify_all();
    }
  }

  size_t readBlock(Address start, std::span<uint8_t> bytes) {
    // What lies below a stack's red zone is dead, and a minidump leaves it out.
    const ThreadState *thread = snapshot.threadAt(start);
    Address live = thread ? std::max(start, thread->stackPointer - abi::redZone) : start;
    size_t dead = std::min<size_t>(live - start, bytes.size());
    std::ranges::fill(bytes.first(dead), 0);
    return dead + space.readBulk(start + dead, bytes.subspan(dead));
  }

  void scanBlock(size_t index, std::vector<uint64_t> &buffer) {
    const Region &region =
        std::ranges::upper_bound(snapshot.regions, index, {}, &Region::firstBlock)[-1];
    Address start = region.mapping.range.begin + ((index - region.firstBlock) * blockSize);
    AddressRange range{start, std::min(start + blockSize, region.mapping.range.end)};
    size_t read = readBlock(start, {reinterpret_cast<uint8_t *>(buffer.data()), range.size()}) /
                  pageSize * pageSize;
    std::span<const uint64_t> words(buffer.data(), read / wordSize);
    Block &block = snapshot.blocks[index];
    filter.mark(words, block.kept.bits.data());

    for (size_t now = turn; now != index; now = turn) {
      if (now == stopped)
        return;
      turn.wait(now);
    }
    if (index == region.firstBlock)
      walker.begin(region.mapping);
    findPieces(block, range, words);
    size_t expected = index;
    turn.compare_exchange_strong(expected, index + 1);
    turn.notify_all();

    keepWords(block, words);
  }

  void findPieces(Block &block, AddressRange range, std::span<const uint64_t> words) {
    const LargeVector<Piece> &pieces = snapshot.pieces;
    block.firstNode =
        pieces.size() - (!pieces.empty() && pieces.back().start() == range.begin ? 1 : 0);
    if (!words.empty())
      walker.walk(range.begin, words);
    if (words.size_bytes() < range.size())
      walker.skip({range.begin + words.size_bytes(), range.end});
    if (pieces.size() > noNode / 2)
      fail("the heap has more than {0} allocations, which is more than can be followed",
           noNode / 2);
    for (size_t node = block.firstNode; node < pieces.size(); ++node)
      block.starts.set((pieces[node].start() - range.begin) / 16);
  }

  /// Counts and sizes are not pointers, and an object keeps them at its start.
  void keepWords(Block &block, std::span<const uint64_t> words) {
    auto keepStart = [&](size_t first, size_t count) {
      for (size_t index = first; index < std::min(first + count, words.size()); ++index)
        block.kept.bits[index / 64] |= static_cast<uint64_t>(words[index] != 0) << (index % 64);
    };
    keepStart(0, 1);
    for (size_t group = 0; group < block.starts.bits.size(); ++group)
      for (uint64_t bits = block.starts.bits[group]; bits != 0; bits &= bits - 1)
        keepStart(2 * ((group * 64) + std::countr_zero(bits)), 3);
    block.starts.count();
    block.values = snapshot.keptWords.data() + nextWord.fetch_add(block.kept.count());
    uint64_t *value = block.values;
    for (size_t group = 0; group < words.size() / 64; ++group)
      for (uint64_t bits = block.kept.bits[group]; bits != 0; bits &= bits - 1)
        *value++ = words[(group * 64) + std::countr_zero(bits)];
  }

  Snapshot &snapshot;
  AddressSpace &space;
  ChunkWalker &walker;
  PointerFilter filter;
  std::atomic<size_t> nextBlock = 0;
  std::atomic<size_t> nextWord = 0;
  /// The block whose chunks are to be walked next.
  std::atomic<size_t> turn = 0;
  std::exception_ptr failure;
};

void Snapshot::chooseRegions(AddressSpace &space) {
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
    // Below its pointer a stack is dead, and mostly untouched. But one may lie within the heap.
    auto thread = std::ranges::lower_bound(threads, range.begin, {}, &ThreadState::stackPointer);
    if (thread != threads.end() && range.contains(thread->stackPointer) && !mapping.isImage) {
      auto first = space.memory().tryRead<std::array<uint64_t, 2>>(range.begin);
      if (!first || !startsAllocatorMemory(range.begin, (*first)[0], (*first)[1], range.size())) {
        stacks.emplace_back(range, *thread);
        range.begin =
            std::max(range.begin, (thread->stackPointer - abi::redZone) / pageSize * pageSize);
      }
    }
    regions.push_back({mapping, blockCount});
    blockCount += llvm::divideCeil(range.size(), blockSize);
    coverage.bytes += range.size();
  }
  blocks.resize(blockCount);
  keptWords.reserve(coverage.bytes / wordSize);
}

Snapshot::Snapshot(AddressSpace &space) : images(space.images()) {
  for (std::string &gap : space.gaps())
    coverage.addGap(std::move(gap));
  chooseRegions(space);
  if (regions.empty())
    fail("LLDB lists no writable memory for this process, so its heap cannot be searched. Use a "
         "full core, or a live process");
  recent = regions.data();

  std::vector<AddressRange> targets = images;
  for (const Region &region : regions)
    targets.push_back(region.mapping.range);
  for (const auto &[range, thread] : stacks)
    targets.push_back(range);
  // Growing by doubling would copy the list while the other threads wait. Unused room is never
  // touched.
  constexpr uint64_t typicalAllocation = 64;
  pieces.reserve(std::min<uint64_t>(coverage.bytes / typicalAllocation, 1 << 26));
  ChunkWalker walker(pieces, coverage);
  Scan(*this, space, walker, PointerFilter(std::move(targets))).run();
  walker.begin({});

  for (NodeId node : cachedFreeChunks(*this, walker))
    pieces[node].markFree();
  if (walker.topChunks.empty())
    coverage.addGap(
        "no arena of glibc's allocator was found, so small allocations could not be seen");
}

bool Snapshot::findRegion(Address address) const {
  auto after = std::ranges::upper_bound(
      regions, address, {}, [](const Region &region) { return region.mapping.range.begin; });
  if (after == regions.begin() || !after[-1].mapping.range.contains(address))
    return false;
  recent = &after[-1];
  return true;
}

bool Snapshot::isInImage(Address address) const {
  auto after = std::ranges::upper_bound(images, address, {}, &AddressRange::begin);
  return after != images.begin() && after[-1].contains(address);
}

const ThreadState *Snapshot::threadAt(Address address) const {
  auto after = std::ranges::upper_bound(stacks, address, {},
                                        [](const auto &stack) { return stack.first.begin; });
  return after != stacks.begin() && after[-1].first.contains(address) ? &after[-1].second : nullptr;
}

} // namespace closure::heap
